package compat

import (
	"net"
	"net/http"
	"reflect"
	"strings"
)

// SPDYConnection returns where client-go's transport for SPDY keeps its connection, or nil for any other transport.
func SPDYConnection(transport http.RoundTripper) *net.Conn {
	if !strings.HasSuffix(reflect.TypeOf(transport).String(), "spdy.SpdyRoundTripper") {
		return nil
	}
	if conn := fieldOf[net.Conn](transport, "conn"); conn != nil {
		return conn
	}
	return fieldOf[net.Conn](transport, "delegate", "conn")
}

// fieldOf returns nil unless the path leads to a T.
func fieldOf[T any](start any, path ...string) *T {
	value := fieldAt(start, path...)
	if !value.IsValid() || value.Type() != reflect.TypeFor[T]() {
		return nil
	}
	return (*T)(value.Addr().UnsafePointer())
}

// fieldAt follows structs and pointers to them, by the names of their fields. The result is not valid if there is no such field.
func fieldAt(start any, path ...string) reflect.Value {
	value := reflect.ValueOf(start)
	for _, name := range path {
		if value.Kind() == reflect.Interface {
			value = value.Elem()
		}
		if value = reflect.Indirect(value); value.Kind() != reflect.Struct || !value.CanAddr() {
			return reflect.Value{}
		}
		value = value.FieldByName(name)
	}
	return value
}
