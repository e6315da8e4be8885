// Prints the median microseconds of an exec: bare stub, stub with headers, SDK. Arguments: COMMAND CALLS.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"eve-iac.example/eveiac"
	"eve-iac.example/eveiac/eveiacv1"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx, node, command, calls := context.Background(), "n_1", os.Args[1], must(strconv.Atoi(os.Args[2]))
	client, lab := must(eveiac.NewClient()), must(eveiac.PackLab("lab")).Lab
	// Each has a connection of its own: one that is used twice as often is warmer.
	newStub := func() eveiacv1.ConsoleServiceClient {
		plain := grpc.WithTransportCredentials(insecure.NewCredentials())
		return eveiacv1.NewConsoleServiceClient(must(grpc.NewClient(client.Address(), plain)))
	}
	bare, withHeaders := newStub(), newStub()
	wireLab := &eveiacv1.Lab{
		Name: lab.Name, Directory: lab.Directory, TopologyFile: lab.TopologyFile, Topology: lab.Topology, SearchPath: lab.SearchPath,
	}
	viaStub := func(ctx context.Context, stub eveiacv1.ConsoleServiceClient) bool {
		return must(stub.ExecConsole(ctx, &eveiacv1.ExecConsoleRequest{Lab: wireLab, Node: &node, Command: &command})).Ok
	}
	headers := []string{"x-eve-iac-owner", "ci (overhead)", "x-eve-iac-lab", strings.Repeat("0123456789abcdef", 2)}
	contenders := [3]func() bool{
		func() bool { return viaStub(ctx, bare) },
		func() bool {
			ctx, cancel := context.WithTimeout(metadata.AppendToOutgoingContext(ctx, headers...), 40*time.Second)
			defer cancel()
			return viaStub(ctx, withHeaders)
		},
		func() bool {
			return must(client.ExecConsole(ctx, eveiac.ExecConsoleRequest{Lab: lab, Node: &node, Command: &command})).OK
		},
	}
	var times [3][]float64
	for range calls {
		for index, call := range contenders {
			began := time.Now()
			if !call() {
				log.Fatal("the command failed")
			}
			times[index] = append(times[index], time.Since(began).Seconds()*1e6)
		}
	}
	for _, taken := range times {
		slices.Sort(taken)
	}
	fmt.Println("Go", times[0][calls/2], times[1][calls/2], times[2][calls/2])
}
