use super::*;

#[test]
fn built_in_files_are_valid_and_have_samples_of_every_kind() {
    for text in DIALECT_FILES {
        let dialect = parse(text).unwrap_or_else(|error| panic!("{error} in {text:.60}"));
        assert_eq!(check(&dialect), Ok(()), "{}", dialect.name);
        assert!(dialect.patterns.keys().eq(dialect.samples.keys()), "{} lacks samples of some kind", dialect.name);
    }
    assert!(Dialects::with_files(&[("empty.yaml".into(), "name: empty".into())]).is_ok());
}

#[test]
fn each_sample_prompt_has_its_phase_and_fits_its_dialect() {
    use crate::Phase;
    let all = Dialects::built_in();
    let kinds = [
        (Kind::User, Phase::User),
        (Kind::Privileged, Phase::Privileged),
        (Kind::Config, Phase::Config),
        (Kind::Shell, Phase::Shell),
    ];
    for dialect in &all.dialects {
        for (kind, phase) in kinds {
            for sample in dialect.samples.get(&kind).into_iter().flatten() {
                let (found, fits) = Recognition::new(all.clone()).shape(sample);
                assert_eq!((found, fits & all.named(&dialect.name) != 0), (Some(phase), true), "{sample:?}");
                let requests = [Kind::Question, Kind::Login, Kind::Password, Kind::NewPassword, Kind::Pager, Kind::Log];
                assert_eq!(requests.into_iter().find(|kind| all.is(*kind, sample)), None, "{sample:?}");
            }
        }
    }
}

#[test]
fn an_operators_file_is_checked() {
    let load = |text: &str| Dialects::with_files(&[("mine.yaml".into(), text.into())]);
    let loaded = load("\u{feff}name: mine\r\npatterns:\r\n  user: ['ready:']\r\n").unwrap();
    assert_eq!(loaded.owners(Kind::User, "ready:"), loaded.named("mine"));
    for (text, cause) in [
        ("name: mine\npager_of: x", "pager_of"),
        ("name: mine\npatterns: {user: ['a)|(b']}", "not valid"),
        ("name: mine\npatterns: {pager: ['x*']}", "empty line"),
        ("name: mine\npatterns: {user: [a]}\nsamples: {user: [b]}", "sample \"b\""),
        ("name: mine\npager_off: \"a\\rreload\"", "one command line"),
        ("name: mine\noutranks: [ios]", "no dialect"),
        ("name: mine\nabort: [\"\\r\"]", "no Enter"),
    ] {
        let error = load(text).err().unwrap().to_string();
        assert!(error.starts_with("mine.yaml: ") && error.contains(cause), "{error}");
    }
}
