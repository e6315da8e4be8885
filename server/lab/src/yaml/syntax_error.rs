//! The parser's complaints in our words. Its own are never passed on, as they may quote the file.

use saphyr_parser::ScanError;

use crate::error::LabError;

const UNCLOSED_QUOTE: &str = "a quote is never closed; close it";
const BRACKETS: &str =
    "{...} or [...] is malformed; check its commas and brackets, and quote text that holds , [ ] { } or ${NAME}";
const INDENTATION: &str = "the line does not fit the ones above; check its indentation, and quote the whole of any text that starts with a quote, [ or {";
const TAB: &str = "a tab is used for indentation; use spaces";

/// A phrase of the parser's message, and what to say instead. The first that fits is used.
const EXPLANATIONS: &[(&str, &str)] = &[
    (
        "Unicode character escape",
        "an escape names no character; write the character itself, or \\U and 8 hex digits in place of a surrogate pair",
    ),
    ("unknown escape", "a backslash in double quotes starts no known escape; use single quotes, or write \\\\"),
    ("hexadecimal", "an escape in double quotes lacks hex digits; complete it, or use single quotes"),
    ("scanning a quoted scalar", UNCLOSED_QUOTE),
    ("indentation in quoted", UNCLOSED_QUOTE),
    ("trailing content", "text follows a closing quote; put the whole value in one pair of quotes"),
    (
        "anchor",
        "text that starts with * or & is read as an alias or anchor, and this one is not valid; define the anchor first, or quote the text",
    ),
    ("unexpected character", "text starts with a character that YAML reserves; put it in quotes"),
    ("unprintable", "the file holds a control character; write it as an escape in double quotes, such as \"\\x03\""),
    ("recursion", "values are nested too deep; flatten them"),
    ("mapping values", "a colon is out of place; check the indentation, and quote text that holds a colon and a space"),
    ("a tab", TAB),
    ("tab cannot", TAB),
    ("tabs ", TAB),
    ("flow", BRACKETS),
    ("bracket", BRACKETS),
    ("simple key", "a key lacks its colon; write key: value, with a space after the colon"),
    ("block scalar", "a | or > block is malformed; indent its lines alike, or quote text that starts with | or >"),
    ("block", INDENTATION),
    ("indentation", INDENTATION),
];

pub(super) fn explain(error: &ScanError) -> LabError {
    let explanation = EXPLANATIONS.iter().find(|(phrase, _)| error.info().contains(phrase)).map_or(
        "the syntax is wrong; check the brackets and indentation, and quote text that holds punctuation",
        |(_, explanation)| explanation,
    );
    LabError::at(error.marker().line(), format!("not valid YAML: {explanation}"))
}
