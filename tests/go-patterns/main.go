// Command go-patterns records what Go's regexp package answers, for the engine's tests to compare against, and the
// Unicode class names that it accepts. Run "go run ." in this directory; the same seed gives the same files.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"math/rand"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

type row struct {
	Pattern string `json:"pattern"`
	// Absent when Go refuses the pattern.
	Cases []answer `json:"cases,omitempty"`
}

type answer struct {
	Text   string   `json:"text"`
	Span   []int    `json:"span,omitempty"`
	Groups []string `json:"groups,omitempty"`
}

func main() {
	seed := flag.Int64("seed", 1, "seed of the random patterns and texts")
	count := flag.Int("count", 500, "random patterns of each kind")
	flag.Parse()
	g := generator{rand.New(rand.NewSource(*seed))}

	var rows []row
	for _, pattern := range edgeCases {
		rows = append(rows, ask(pattern, append(g.texts(pattern, 2), pattern, consoleText)))
	}
	var names bytes.Buffer
	properties := unicodeProperties()
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		fmt.Fprintln(&names, strings.ToLower(strings.ReplaceAll(name, "_", "")), properties[name])
		// Some Go releases refuse the scripts whose names have several words; the engine accepts them.
		if r := ask(`\p{`+name+`}+`, []string{"aZ 1_é٣Ωж中€\n"}); r.Cases != nil {
			rows = append(rows, r)
		}
	}
	for range *count {
		for _, pattern := range []string{g.expression(2), g.soup()} {
			rows = append(rows, ask(pattern, g.texts(pattern, 3)))
		}
	}

	var table bytes.Buffer
	encoder := json.NewEncoder(&table)
	encoder.SetEscapeHTML(false)
	for _, r := range rows {
		check(encoder.Encode(r))
	}
	check(os.WriteFile("table.jsonl", table.Bytes(), 0o644))
	check(os.WriteFile("../../server/engine/src/pattern/unicode_names.txt", names.Bytes(), 0o644))
}

func ask(pattern string, texts []string) row {
	r := row{Pattern: pattern}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return r
	}
	for _, text := range texts {
		a := answer{Text: text, Span: re.FindStringIndex(text)}
		if a.Span != nil {
			a.Groups = re.FindStringSubmatch(text)[1:]
		}
		r.Cases = append(r.Cases, a)
	}
	return r
}

// unicodeProperties maps each name that \p takes to its spelling in Rust's regex crates.
func unicodeProperties() map[string]string {
	properties := map[string]string{"Any": "Any", "Assigned": "Assigned", "ASCII": "ASCII"}
	for name := range unicode.Categories {
		properties[name] = "gc=" + name
	}
	for alias, name := range unicode.CategoryAliases {
		properties[alias] = "gc=" + name
	}
	for name := range unicode.Scripts {
		properties[name] = "sc=" + name
	}
	return properties
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
