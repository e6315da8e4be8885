// Prints the median microseconds of an exec through the bare stub and through the SDK. Arguments: COMMAND CALLS.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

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
	connection := must(grpc.NewClient(client.Address(), grpc.WithTransportCredentials(insecure.NewCredentials())))
	stub := eveiacv1.NewConsoleServiceClient(connection)
	wireLab := &eveiacv1.Lab{
		Name: lab.Name, Directory: lab.Directory, TopologyFile: lab.TopologyFile, Topology: lab.Topology, SearchPath: lab.SearchPath,
	}
	contenders := [2]func() bool{
		func() bool {
			return must(stub.ExecConsole(ctx, &eveiacv1.ExecConsoleRequest{Lab: wireLab, Node: &node, Command: &command})).Ok
		},
		func() bool {
			return must(client.ExecConsole(ctx, eveiac.ExecConsoleRequest{Lab: lab, Node: &node, Command: &command})).OK
		},
	}
	var times [2][]float64
	for range calls {
		for index, call := range contenders {
			began := time.Now()
			if !call() {
				log.Fatal("the command failed")
			}
			times[index] = append(times[index], time.Since(began).Seconds()*1e6)
		}
	}
	slices.Sort(times[0])
	slices.Sort(times[1])
	fmt.Println("Go", times[0][calls/2], times[1][calls/2])
}
