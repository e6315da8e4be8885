use eve_iac_lab::{Lab, LabError, Source};

pub fn parse(topology: &str, variables: &[(&str, &str)]) -> Result<Lab, LabError> {
    Lab::parse(&Source {
        name: "demo",
        directory: "/labs/demo",
        topology_file: "topology.yml",
        topology: topology.as_bytes(),
        manifest: b"",
        variables: variables.to_vec(),
        search_path: "/bin",
        ..Source::default()
    })
}
