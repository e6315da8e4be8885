//! Messages as JSON. Unlike protobuf's own mapping, this keeps snake_case names, empty fields and 64-bit numbers.

use std::io::{self, BufWriter, Write};
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use eve_iac_api::{DESCRIPTORS, Error, ErrorCode};
use eve_iac_engine::is_reordering;
use prost::Name;
use prost_reflect::{DescriptorPool, DynamicMessage, EnumDescriptor, Kind, ReflectMessage, Value as Field};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use serde_json::{Value, json};

static POOL: LazyLock<Option<DescriptorPool>> = LazyLock::new(|| DescriptorPool::decode(DESCRIPTORS).ok());

pub fn of<M: Name>(message: &M) -> Result<Value, Error> {
    let descriptor = POOL.as_ref().and_then(|pool| pool.get_message_by_name(&M::full_name()));
    let dynamic = descriptor.and_then(|descriptor| DynamicMessage::decode(descriptor, &*message.encode_to_vec()).ok());
    dynamic
        .as_ref()
        .map(object)
        .ok_or_else(|| Error::new(ErrorCode::Internal, format!("cannot print {} as JSON; please report this", M::NAME)))
}

pub fn refusal(error: &Error) -> Value {
    let error = json!({"code": error.code().name(), "message": error.message, "recoverable": error.recoverable});
    json!({"ok": false, "error": error})
}

pub fn write_line(writer: &mut dyn Write, value: &Value) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(64 << 10, writer);
    value.serialize(&mut Serializer::with_formatter(&mut writer, EscapeAllControls))?;
    writer.write_all(b"\n")?;
    writer.flush()
}

/// `PHASE_PRESS_RETURN` as `press_return`, given `Phase`.
pub fn short_name(enum_name: &str, value_name: &str) -> String {
    let prefix_words = enum_name.matches(char::is_uppercase).count();
    value_name.splitn(prefix_words + 1, '_').last().unwrap_or(value_name).to_ascii_lowercase()
}

fn object(message: &DynamicMessage) -> Value {
    let descriptor = message.descriptor();
    let fields = descriptor.fields().map(|field| {
        let absent = field.supports_presence() && !message.has_field(&field);
        (field.name().to_owned(), if absent { Value::Null } else { value(&message.get_field(&field), &field.kind()) })
    });
    Value::Object(fields.collect())
}

fn value(field: &Field, kind: &Kind) -> Value {
    match field {
        Field::Bool(flag) => json!(flag),
        Field::I32(number) => json!(number),
        Field::I64(number) => json!(number),
        Field::U32(number) => json!(number),
        Field::U64(number) => json!(number),
        Field::F32(number) => json!(number),
        Field::F64(number) => json!(number),
        Field::String(text) => json!(text),
        Field::Bytes(bytes) => BASE64_STANDARD.encode(bytes).into(),
        Field::EnumNumber(number) => enum_value(*number, kind.as_enum()),
        Field::Message(message) => object(message),
        Field::List(items) => items.iter().map(|item| value(item, kind)).collect(),
        // The API has no maps, which a test checks.
        Field::Map(_) => Value::Null,
    }
}

/// A value that only a newer agent knows stays a number.
fn enum_value(number: i32, descriptor: Option<&EnumDescriptor>) -> Value {
    let name =
        descriptor.and_then(|descriptor| Some(short_name(descriptor.name(), descriptor.get_value(number)?.name())));
    name.map_or(number.into(), Value::String)
}

/// JSON lets through the C1 controls and the characters that reorder text, and terminals act on both.
struct EscapeAllControls;

impl Formatter for EscapeAllControls {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        let mut rest = fragment;
        let is_unsafe = |(_, character): &(usize, char)| character.is_control() || is_reordering(*character);
        while let Some((at, control)) = rest.char_indices().find(is_unsafe) {
            write!(writer, "{}\\u{:04x}", &rest[..at], u32::from(control))?;
            rest = &rest[at + control.len_utf8()..];
        }
        writer.write_all(rest.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use eve_iac_api::*;

    use super::*;

    #[test]
    fn every_field_is_present_with_its_natural_type() {
        let history = GetConsoleHistoryResponse {
            ok: true,
            data: b"\xff\xfe".to_vec(),
            end_seq: u64::MAX,
            phase: Phase::PressReturn.into(),
            ..Default::default()
        };
        let wanted = json!({
            "ok": true, "error": null, "node": "", "data": "//4=", "text": "", "start_seq": 0, "end_seq": u64::MAX,
            "truncated": false, "hub_id": "", "session_id": "", "recovered": false, "prompt": "",
            "phase": "press_return", "cursor_row": 0, "cursor_column": 0, "highlighted_rows": [],
        });
        assert_eq!(of(&history).unwrap().to_string(), wanted.to_string());
    }

    #[test]
    fn lists_and_enums_nest() {
        let session = ConsoleSession { mode: SessionMode::Exclusive.into(), phase: 99, ..Default::default() };
        let listing = of(&ListConsoleSessionsResponse { sessions: vec![session], ..Default::default() }).unwrap();
        assert_eq!(
            (&listing["sessions"][0]["mode"], &listing["sessions"][0]["phase"]),
            (&json!("exclusive"), &json!(99))
        );
        assert_eq!(of(&ExecConsoleManyResponse::default()).unwrap(), json!({"results": []}));
    }

    #[test]
    fn a_refusal_has_the_shape_of_a_failed_result() {
        let error = Error::new(ErrorCode::NodeNotFound, "no n_9");
        let failed = of(&RunConsoleResponse { error: Some(error.clone()), ..Default::default() }).unwrap();
        assert_eq!(refusal(&error), json!({"ok": false, "error": failed["error"]}));
        assert_eq!(failed["error"]["code"], "node_not_found");
    }

    #[test]
    fn controls_are_escaped() {
        let mut line = Vec::new();
        write_line(&mut line, &json!("\x1b\u{e9}\u{9b}2J\x7f\u{202e}")).unwrap();
        assert_eq!(String::from_utf8(line).unwrap(), "\"\\u001b\u{e9}\\u009b2J\\u007f\\u202e\"\n");
    }

    #[test]
    fn the_api_has_no_maps() {
        assert!(POOL.as_ref().unwrap().all_messages().all(|message| !message.is_map_entry()));
    }
}
