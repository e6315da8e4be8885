package eveiac

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// checker keeps the first value of a request that the wire cannot carry. The generated conversions call it.
type checker struct{ err error }

func (c *checker) require(holds bool, field, advice string) {
	if !holds && c.err == nil {
		c.err = errorf(ErrorCodeInvalidArgument, "%s %s", field, advice)
	}
}

func (c *checker) text(field, value string) string {
	c.require(utf8.ValidString(value), field, "is not UTF-8; give text")
	return value
}

func (c *checker) uint32(field string, value int) uint32 {
	c.require(value >= 0 && int64(value) <= math.MaxUint32, field, "is negative or too large; see its documentation")
	return uint32(value)
}

func (c *checker) int32(field string, value int) int32 {
	c.require(value >= math.MinInt32 && value <= math.MaxInt32, field, "is out of range; see its documentation")
	return int32(value)
}

func (c *checker) alone(field string, isAlone bool) {
	c.require(isAlone, field, "is set together with one of its alternatives; set only one")
}

func enumName[E ~int32](names map[int32]string, prefix string, value E) string {
	if name, isKnown := names[int32(value)]; isKnown {
		return strings.ToLower(strings.TrimPrefix(name, prefix))
	}
	return strconv.Itoa(int(value))
}

func parseEnum[E ~int32](values map[string]int32, prefix string, text []byte, into *E) error {
	value, isKnown := values[prefix+strings.ToUpper(string(text))]
	if !isKnown {
		return fmt.Errorf("%q is not a %T; use the name of one of its constants, such as its String gives", text, *into)
	}
	*into = E(value)
	return nil
}

func sum[T any](items []T, measure func(T) int64) (total int64) {
	for _, item := range items {
		total += measure(item)
	}
	return total
}
