use eve_iac_lab::MAX_FILE_BYTES;
use eve_iac_lab::yaml::{self, Kind, Value};

fn outline(value: &Value) -> String {
    match &value.kind {
        Kind::Text(text) => text.to_string(),
        Kind::List(items) => format!("[{}]", items.iter().map(outline).collect::<Vec<_>>().join(" ")),
        Kind::Map(entries) => {
            let entries: Vec<_> =
                entries.iter().map(|entry| format!("{}={}", entry.key, outline(&entry.value))).collect();
            format!("{{{}}}", entries.join(" "))
        }
        Kind::Empty => "<empty>".into(),
        Kind::Null => "<null>".into(),
        Kind::Tagged => "<tagged>".into(),
    }
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    yaml::parse("f.yml", bytes.as_ref()).map(|value| outline(&value)).expect_err("a refusal").to_string()
}

#[test]
fn documents_become_trees_of_text() {
    for (text, expected) in [
        ("# nothing", "<empty>"),
        ("{01: 0123, null: yes, 1e3: ~}", "{01=0123 null=yes 1e3=<null>}"),
        ("[!!str null, 'null', !x y, !!binary eA==]", "[null null <tagged> <tagged>]"),
        ("\u{feff}---\r\na: 1\r\nb:\r\n---\r\n", "{a=1 b=<empty>}"),
        ("[&a {x: 1, y: 1}, &b {y: 2, z: 2}, {<<: [*a, *b], x: 3}]", "[{x=1 y=1} {y=2 z=2} {y=1 z=2 x=3}]"),
        ("{'<<': a}", "{<<=a}"),
        ("{\n\t\"a\":\t1\t,\n\t\"b\"\n:\"\\ud83d\\ude00 \\\\ud83d \\u00e9\\/\"\n}", "{a=1 b=😀 \\ud83d é/}"),
        ("['\\ud83d\\ude00', a\tb]", "[\\ud83d\\ude00 a\tb]"),
    ] {
        assert_eq!(outline(&yaml::parse("f.yml", text.as_bytes()).unwrap()), expected);
    }
}

#[test]
fn a_fault_is_placed_and_explained_without_quoting_the_file() {
    for (second_line, cause) in [
        ("a: hunter2", "`a` is given twice, first on line 1"),
        ("b: @hunter2", "reserves"),
        ("b: *hunter2", "alias"),
        ("b: &x [*x]", "inside the value"),
        ("b: \"hunter2", "never closed"),
        ("b: \"hunter2\\d\"", "single quotes"),
        ("b: \"\\ud83d\"", "surrogate pair"),
        ("b: hunter2: c", "colon"),
        ("b: {c: ${hunter2}}", "quote text"),
        ("b: {[hunter2]: c}", "key must be text"),
        ("b: {<<: hunter2}", "merges only mappings"),
        ("b: hunter2\0", "NUL"),
        ("--- hunter2", "second document"),
    ] {
        let message = refusal(format!("a: 1\r\n{second_line}"));
        assert!(message.starts_with("f.yml line 2: "), "{second_line}: {message}");
        assert!(message.contains(cause) && !message.contains("hunter2") && !message.contains('@'), "{message}");
    }
    assert!(refusal(b"a:\n\xff").starts_with("f.yml line 2: the file is not UTF-8"));
}

#[test]
fn size_depth_and_aliases_are_bounded() {
    assert!(refusal(" ".repeat(MAX_FILE_BYTES + 1)).contains("larger than 4 MiB"));
    assert!(refusal("[".repeat(100_000)).contains("nested"));
    assert!(refusal("- ".repeat(100_000)).contains("nested"));
    let chain = |links, copies| -> String {
        let link = |n: usize| format!("- &a{} [{}]\n", n + 1, format!("*a{n},").repeat(copies));
        format!("- &a0 x\n{}", (0..links).map(link).collect::<String>())
    };
    assert!(refusal(chain(100, 1)).contains("nested"));
    assert!(refusal(chain(12, 10)).contains("aliases expand"));
}

#[test]
fn any_damage_gives_a_tree_or_a_placed_error() {
    let text = "a: &x {b: \"é\\n\", c: [1, 'd']}\ne:\n  - <<: *x\n  - |\n    f\n";
    for at in (0..text.len()).filter(|&at| text.is_char_boundary(at)) {
        for insert in "\t\n\r \"'\\[]{}:,-?&*!|>%#é\u{feff}\u{1}".chars() {
            for after in [&text[at..], ""] {
                let damaged = format!("{}{insert}{after}", &text[..at]);
                let error = yaml::parse("f.yml", damaged.as_bytes()).err();
                assert!(
                    error.is_none_or(|error| error.line().is_some_and(|line| (1..=8).contains(&line))),
                    "{damaged:?}"
                );
            }
        }
    }
}
