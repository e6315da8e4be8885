// Carries out the orders of ../driver.py.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"reflect"
	"strings"

	"eve-iac.example/eveiac"
)

type fields = map[string]any

type order struct {
	Verb, RPC, Lab, Node string
	Env                  map[string]string
	Options              struct {
		Agent, Token, Owner, Binary string
		CAFile                      string `json:"ca_file"`
		StartAgent                  *bool  `json:"start_agent"`
	}
	Requests        []fields
	StreamsRequests bool     `json:"streams_requests"`
	LabPath         []string `json:"lab_path"`
	Check           bool
	Take            int
}

var (
	client  *eveiac.Client
	session *eveiac.Session
)

func main() {
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	input.UseNumber()
	for input.More() {
		var next order
		must(input.Decode(&next))
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		answer, err := obey(ctx, next)
		stop()
		if err != nil {
			answer = failure(err)
		}
		must(output.Encode(answer))
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func obey(ctx context.Context, o order) (fields, error) {
	switch o.Verb {
	case "connect":
		return fields{}, connect(o)
	case "close":
		return fields{}, client.Close()
	case "call":
		return call(ctx, o)
	case "open_session":
		packed, err := eveiac.PackLab(o.Lab)
		must(err)
		session, err = client.Session(ctx, eveiac.OpenConsoleSessionRequest{Lab: packed.Lab, Node: &o.Node})
		must(err)
		fallthrough
	case "session_id":
		return fields{"session_id": session.ID()}, nil
	case "close_session":
		return fields{}, session.Close()
	case "print_lab":
		packed, err := eveiac.PackLab(o.Lab)
		must(err)
		request := eveiac.RunConsoleRequest{Lab: packed.Lab, Steps: []eveiac.ConsoleRunStep{{SendSecret: eveiac.Ptr("hunter2")}}}
		return fields{"printed": fmt.Sprintf("%v %+v %#[2]v %v", packed, request, packed.Lab.Variables)}, nil
	}
	return nil, fmt.Errorf("no order is called %s", o.Verb)
}

func connect(o order) (err error) {
	if client != nil {
		must(client.Close())
	}
	os.Clearenv()
	for name, value := range o.Env {
		must(os.Setenv(name, value))
	}
	options := []eveiac.Option{
		eveiac.WithAgent(o.Options.Agent), eveiac.WithToken(o.Options.Token), eveiac.WithOwner(o.Options.Owner),
		eveiac.WithBinary(o.Options.Binary), eveiac.WithCAFile(o.Options.CAFile),
	}
	if o.Options.StartAgent != nil && !*o.Options.StartAgent {
		options = append(options, eveiac.WithoutStartingAgent())
	}
	client, err = eveiac.NewClient(options...)
	return err
}

func call(ctx context.Context, o order) (fields, error) {
	method := reflect.ValueOf(client).MethodByName(o.RPC)
	requests, err := typedRequests(o, method.Type().In(1))
	if err != nil {
		return nil, err
	}
	arguments := []reflect.Value{reflect.ValueOf(ctx), requests[0]}
	if !o.Check {
		arguments = append(arguments, reflect.ValueOf(eveiac.WithoutCheck()))
	}
	returned := method.Call(arguments)
	if len(returned) == 1 {
		return collect(returned[0].Seq2(), o.Take)
	}
	if err := errorIn(returned[1]); err != nil || !o.StreamsRequests {
		return fields{"result": returned[0].Interface()}, err
	}
	return converse(returned[0], requests[1:], o.Take)
}

func typedRequests(o order, kind reflect.Type) (requests []reflect.Value, err error) {
	if len(o.LabPath) > 0 {
		packed, err := eveiac.PackLab(o.Lab)
		if name, isName := strings.CutPrefix(o.Lab, "@"); isName {
			packed, err = eveiac.RegisteredLab(name), nil
		}
		if err != nil {
			return nil, err
		}
		holder := o.Requests[0]
		if len(o.LabPath) > 1 {
			holder = holder[o.LabPath[0]].(fields)
		}
		holder["lab"] = packed.Lab
	}
	for _, request := range o.Requests {
		encoded, err := json.Marshal(request)
		must(err)
		typed := reflect.New(kind)
		must(json.Unmarshal(encoded, typed.Interface()))
		requests = append(requests, typed.Elem())
	}
	return requests, nil
}

func converse(stream reflect.Value, requests []reflect.Value, take int) (fields, error) {
	defer stream.Interface().(io.Closer).Close()
	for _, request := range requests {
		if err := errorIn(stream.MethodByName("Send").Call([]reflect.Value{request})[0]); err != nil && err != io.EOF {
			return nil, err
		}
	}
	if finish := stream.MethodByName("CloseAndRecv"); finish.IsValid() {
		returned := finish.Call(nil)
		return fields{"result": returned[0].Interface()}, errorIn(returned[1])
	}
	stream.MethodByName("CloseSend").Call(nil)
	return collect(func(yield func(result, err reflect.Value) bool) {
		for {
			returned := stream.MethodByName("Recv").Call(nil)
			if errorIn(returned[1]) == io.EOF || !yield(returned[0], returned[1]) {
				return
			}
		}
	}, take)
}

func collect(stream func(func(result, err reflect.Value) bool), take int) (fields, error) {
	results := []any{}
	for result, err := range stream {
		if err := errorIn(err); err != nil {
			return nil, err
		}
		if results = append(results, result.Interface()); len(results) == take {
			break
		}
	}
	return fields{"results": results}, nil
}

func errorIn(value reflect.Value) error {
	err, _ := value.Interface().(error)
	return err
}

func failure(err error) fields {
	if errors.Is(err, context.Canceled) {
		return fields{"cancelled": true}
	}
	var common *eveiac.Error
	if !errors.As(err, &common) {
		log.Fatal(err)
	}
	described := fields{
		"type": reflect.TypeOf(err).Elem().Name(), "code": common.Code, "message": common.Message,
		"recoverable": common.Recoverable, "printed": fmt.Sprintf("%v %#[1]v", err),
	}
	var console *eveiac.ConsoleError
	if !errors.As(err, &console) {
		return fields{"error": described}
	}
	described["output"] = console.Output
	if console.FailedStep >= 0 {
		described["failed_step"] = console.FailedStep
	}
	return fields{"error": described, "result": console.Result}
}
