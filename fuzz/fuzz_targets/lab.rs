//! Any lab, inventory or run file is read or refused, and no message quotes a secret or holds a control character.

#![no_main]

use eve_iac_lab::{Lab, LabError, Outside, Source, parse_run_file};

/// Too long for the fuzzer to find by itself.
const SECRET: &str = "Zq7-vK2x-Pa55-w9Lr";

fn check(error: &LabError) {
    let message = error.to_string();
    assert!(!message.contains(SECRET) && !message.contains(char::is_control), "{message:?}");
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let outside = Outside { variable: &|_| Some(SECRET.to_owned()), file: &|_| Ok(b"a\n".to_vec()) };
    parse_run_file("steps.yaml", bytes, &outside).err().iter().for_each(check);
    let (topology, manifest) =
        bytes.iter().position(|byte| *byte == 0).map_or((bytes, &[][..]), |at| (&bytes[..at], &bytes[at + 1..]));
    let variables = vec![("PASSWORD", SECRET)];
    let source = Source { name: "lab", topology_file: "lab.yml", topology, manifest, variables, ..Source::default() };
    let lab = match Lab::parse(&source) {
        Ok(lab) => lab,
        Err(error) => return check(&error),
    };
    for node in lab.nodes() {
        assert!(lab.find(&node.key).is_ok_and(|found| found.key == node.key));
        node.target.as_ref().err().into_iter().for_each(check);
        lab.template_context(node).err().iter().for_each(check);
    }
});
