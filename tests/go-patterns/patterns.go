package main

import (
	"math/rand"
	"strings"
)

const consoleText = "é٣\v\u00a0\x1b[0m aab{,2} <K\u212a> &~-]\r\nRouter(config)# 10.0.0.1\nRouter>"

// Mostly places where Go's syntax and that of Rust's regex crates part.
var edgeCases = strings.Fields(`
	Router[#>] (?m)^Router(\(.*\))?[#>]\s*$ (\d+)\.(\d+) \d \D \s+ \S+ \w+ \W+ \b \B \bK\b \B. é\b (?i)k+ (?i)\W+ (?i)[^k]+
	\Q(config)\E# \Qa.b \Qab\E+ a\Q\E* a*\Q\E* \Q\\E \E [\Q] \033\[ \0 \08 \1 \18 \101 \777 \8 \x1b \x1 \x{e9} \x{} \x{+1} \x+1
	\x{110000} \x{00000000041} a|\x{d800} [\x{d800}-\x{dfff}] [^\x{d800}] [a-\x{d800}] \u00e9 \e \C \Z \z \A \h \_ \- \é \<K\> \b{start}
	{ } a{ a{,2} b{,2} a{2 a{2} a{2,} a{1,2}? a{02} a{2,1} a{1000} a{1001} a{99999999999} {2} a{2}{3} (a{2}){500} (a{2}){501}
	((a{100}){0}){100} ((a{100})*){100} (a){0}(b) a** a*+ a?? a??? * (*) a|* ^* $+ \b+ a(?i)* (?i)* a*(?i)+
	[] []] [^] [^]] [a-] [-a] [a-b-c] [b-a] [\d-z] [a-\d] [a&&b] [a--b] [+--] [a~~b] [[a]] [a[^b]] [\b] [a [a- [[:alpha:]]+
	[[:^alpha:]] [[:space:]] [[:word:]]+ [[:punct:]]+ [[:nope:]] [:alpha:] [[:alpha] [[:]] (?i)[[:^lower:]]+ (?i)[[:upper:]]+
	\pN \PN \pl \p{^L} \P{^L} \p{greek} \p{Grek} \p{IsGreek} \p{Alphabetic} \p{sc=Greek} \p{} \p \p{L \pé (?i)\p{Lu}+ (?i)\P{Lu}+
	[\pN\s]+ [^\PL]+ (?) (?-) (?i-) (?-i) (?i-i)k (?--i) (?ii)k (?x)a (?u)a (?R) (? (?i (?=a) (?!a) (?<=a) (?<!a) (?#a) (?>a)
	(?P<n>a) (?<n>a) (?P<1>a) (?P<n>a)(?P<n>b) (?P<>a) (?P<a.b>a) (?P<é>a) (?P=n) (?P<n ( ) () (|) \ (?s).+ .+ (?U)a+ (?U)a+?
	((?i)k)K (a(?i)b|k) (?i:k)K .*a|.*b a??b|a??a (a*)* (a*)+ (|a)* (|a)+ (a|b)* (a)|(b) ab$|b (?m)$ (?m)\r$ ^$
`)

var (
	atoms = strings.Fields(`a a a b b ab A k é 1 - \n \. \x20 . . \d \w \s \D \W \S [ab] [^a] [a-k1] [^\s\d] [[:alpha:]]
		\pN \p{Lu} \Qa.\E \141`)
	assertions = strings.Fields(`^ $ \b \B \A \z (?i) (?m) (?s) (?U) (?-i)`)
	openers    = strings.Fields(`( ( ( (?: (?: (?i: (?m: (?sU: (?P<n>`)
	repeats    = strings.Fields(`* + ? *? +? ?? {2} {0} {1,} {2,} {0,2} {1,2}?`)
	fragments  = strings.Fields(`a b k 0 1 7 é ( ) ( ) [ ] [ ] [^ { } {1} {1, , * + ? | \ \ ^ $ . - - && ~~ : [: :] [:digit:]
		\Q \E \x \p \d \W L (? (?i) P< < > #`)
	alphabet = []rune("aaaabbbAk1 \n.-éK\u212a٣\v")
)

type generator struct{ *rand.Rand }

func (g generator) pick(choices []string) string { return choices[g.Intn(len(choices))] }

// expression is a well-formed pattern.
func (g generator) expression(depth int) string {
	var pattern string
	for range 1 + g.Intn(3) {
		switch roll := g.Intn(10); {
		case roll < 2:
			pattern += g.pick(assertions)
			continue
		case roll < 5 && depth > 0:
			pattern += g.pick(openers) + g.expression(depth-1) + ")"
		default:
			pattern += g.pick(atoms)
		}
		if g.Intn(5) < 2 {
			pattern += g.pick(repeats)
		}
	}
	if g.Intn(4) == 0 {
		pattern += "|" + g.expression(depth)
	}
	return pattern
}

// soup is a run of syntax fragments, which Go refuses about half of the time.
func (g generator) soup() string {
	var pattern string
	for range 1 + g.Intn(7) {
		pattern += g.pick(fragments)
	}
	return pattern
}

// texts borrow characters from the pattern, so that many of them match.
func (g generator) texts(pattern string, count int) []string {
	characters := append([]rune(pattern), alphabet...)
	texts := make([]string, count)
	for i := range texts {
		for range g.Intn(14) {
			texts[i] += string(characters[g.Intn(len(characters))])
		}
	}
	return texts
}
