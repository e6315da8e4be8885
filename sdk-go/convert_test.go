package eveiac

import (
	"errors"
	"strings"
	"testing"
)

func TestBadValuesAreRefusedUnquoted(t *testing.T) {
	client, err := NewClient(WithAgent("unix:" + t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	for field, step := range map[string]ConsoleRunStep{
		"TimeoutMs":  {TimeoutMs: Ptr(-1)},
		"SendSecret": {SendSecret: Ptr("hunter2\xff")},
	} {
		_, err := client.RunConsole(t.Context(), RunConsoleRequest{Steps: []ConsoleRunStep{step}})
		var refused *RequestError
		if !errors.As(err, &refused) || !strings.HasPrefix(refused.Message, field) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", field, err)
		}
	}
}
