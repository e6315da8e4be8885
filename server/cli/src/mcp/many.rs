//! Fits the results of an exec_many into what a host gives its model whole.
//!
//! The longest texts are cut first. With too many nodes for that, the fields that say nothing are left out, and at the
//! last, whole results.

use eve_iac_api::ExecResult;
use serde_json::Value;

use super::bounds::Bounds;
use super::results::{self, Many};

/// Of JSON. Hosts set a result aside at 50,000 characters, and some put blanks between its fields first.
const MAX_BYTES: usize = 40_000;
/// Every field is kept for as long as that leaves this much of each output.
const LEAST_SHARE: usize = 128;

pub fn fitted(results: &[ExecResult], bounds: &Bounds) -> Many {
    let whole =
        |result: &ExecResult, share| serde_json::to_value(results::executed(result, share, bounds)).unwrap_or_default();
    let lean = |result: &ExecResult, share| leaner(whole(result, MAX_BYTES), share);
    let mut many = with_largest_share(results, LEAST_SHARE, whole)
        .or_else(|| with_largest_share(results, 0, lean))
        .unwrap_or_else(|| results.iter().map(|result| lean(result, 0)).collect());
    let mut bytes = 0;
    many.retain(|result| {
        bytes += size(result);
        bytes <= MAX_BYTES
    });
    Many { omitted: results.len() - many.len(), results: many }
}

/// `None` if they do not fit even with the `least` share of each text.
fn with_largest_share(
    results: &[ExecResult],
    least: usize,
    shown: impl Fn(&ExecResult, usize) -> Value,
) -> Option<Vec<Value>> {
    let with = |share| results.iter().map(|result| shown(result, share)).collect::<Vec<_>>();
    let fits = |share: &usize| with(*share).iter().map(size).sum::<usize>() <= MAX_BYTES;
    // A text that is cut gains a notice, so whole texts may fit where slightly shorter ones do not.
    if fits(&MAX_BYTES) {
        return Some(with(MAX_BYTES));
    }
    let shares: Vec<_> = (least..MAX_BYTES).collect();
    let largest = shares[..shares.partition_point(fits)].last()?;
    Some(with(*largest))
}

/// With only the start of each text, and without the fields that are empty or false.
fn leaner(mut result: Value, share: usize) -> Value {
    for place in ["/output", "/error/message", "/device_error"] {
        if let Some(Value::String(text)) =
            result.pointer_mut(place).filter(|text| text.as_str().map(str::len) > Some(share))
        {
            text.truncate(text.floor_char_boundary(share));
            text.push_str("...");
            result["truncated"] = true.into();
        }
    }
    if let Value::Object(fields) = &mut result {
        fields.retain(|name, value| name == "ok" || !(value.is_null() || *value == false || *value == ""));
    }
    result
}

fn size(result: &Value) -> usize {
    result.to_string().len() + ",".len()
}

#[cfg(test)]
mod tests {
    use eve_iac_api::{Error, ErrorCode};

    use super::*;

    fn fit(count: usize, result: &ExecResult) -> Many {
        let many = fitted(&vec![result.clone(); count], &Bounds::of(&Value::Null));
        assert!(serde_json::to_string(&many).unwrap().len() < MAX_BYTES + 100);
        many
    }

    fn printing(output: String) -> ExecResult {
        ExecResult { node: "r1".into(), prompt: "R1#".into(), sent: true, output, ..ExecResult::default() }
    }

    #[test]
    fn outputs_are_cut_by_their_size_in_json() {
        assert_eq!(fit(3, &printing("a\n".repeat(4000))).results[2]["truncated"], false);
        let cut = fit(3, &printing("\"\n".repeat(4000))).results.remove(2);
        assert!(cut["truncated"] == true && size(&cut) > MAX_BYTES / 3 - 10 && cut["resumed"] == false);
    }

    #[test]
    fn each_of_the_most_nodes_keeps_its_name_and_its_outcome() {
        let printed = fit(256, &printing("x".repeat(500)));
        assert!(printed.omitted == 0 && printed.results[255]["output"].as_str().unwrap().starts_with("xxxxxxxx"));
        let error = Some(Error::new(ErrorCode::ConnectFailed, "why ".repeat(200)));
        let failed = fit(256, &ExecResult { node: "r1".into(), error, ..ExecResult::default() });
        assert!(failed.omitted == 0 && failed.results[255]["error"]["code"] == "connect_failed");
        let named = fit(256, &ExecResult { node: "r".repeat(500), ..ExecResult::default() });
        assert!(named.omitted > 0 && named.omitted + named.results.len() == 256);
    }
}
