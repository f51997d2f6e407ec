// Archive writes the module archive of the checkout in the current folder into
// the folder that is its argument, and prints its version.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/reconsim/reconsim/internal/release"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: archive FOLDER")
	}
	checkout, err := os.Getwd()
	if err != nil {
		log.Fatal(err)
	}
	version, err := release.WriteProxy(context.Background(), checkout, os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(version)
}
