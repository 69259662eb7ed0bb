//! The constants that Python adds to JSON: `NaN`, `Infinity` and `-Infinity`.

use super::text::Text;

/// `NaN` is a missing value. An infinity becomes a string, which is refused wherever a number is
/// needed. A carriage return marks each stand-in: it is white space to JSON, and no [`Text`] has one.
const STAND_INS: [(&str, &str); 3] =
    [("NaN", "\rnull"), ("Infinity", "\r\"Infinity\""), ("-Infinity", "\r\"-Infinity\"")];

/// `text` as plain JSON, if it has any of them.
pub(super) fn without_constants(text: &Text) -> Option<Text> {
    if !text.body.contains("NaN") && !text.body.contains("Infinity") {
        return None;
    }
    let (mut body, mut copied) = (String::new(), 0);
    let (mut in_string, mut is_escaped) = (false, false);
    for (place, byte) in text.body.bytes().enumerate() {
        match byte {
            b'\n' => in_string = false,
            b'"' if !is_escaped => in_string = !in_string,
            b'N' | b'I' | b'-' if !in_string && place >= copied => {
                let found = STAND_INS.iter().find(|(word, _)| text.body[place..].starts_with(word));
                if let Some((word, replacement)) = found {
                    body.extend([&text.body[copied..place], replacement]);
                    copied = place + word.len();
                }
            }
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    Some(Text { origin: text.origin.clone(), body: body + &text.body[copied..] })
}

/// `json` as it was before [`without_constants`].
pub(super) fn with_constants(json: &str) -> String {
    let restore = |json: String, (word, stand_in)| json.replace(stand_in, word);
    STAND_INS.into_iter().fold(json.into(), restore).replace('\r', "")
}
