//! Passes on only well-formed messages, because the protocol library stops reading at the first one that isn't.

use std::io;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tower_lsp_server::jsonrpc::{Request, Response};

/// The requests that stand in for what isn't JSON, and for JSON that is no message. Both are answered with errors.
pub const NOT_JSON: &str = "versa/notJson";
pub const NOT_A_MESSAGE: &str = "versa/notAMessage";

/// Copies messages until the input ends.
pub async fn mend(input: impl AsyncRead + Unpin, mut output: impl AsyncWrite + Unpin) -> io::Result<()> {
    let (mut input, mut length, mut line) = (BufReader::with_capacity(1 << 16, input), None, Vec::new());
    while input.read_until(b'\n', &mut line).await? > 0 {
        // What a wrong length left over stands before the next header, on the same line.
        let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
        line.clear();
        if let Some((_, number)) = header.rsplit_once("content-length:") {
            length = number.trim().parse::<u64>().ok();
        } else if let Some(length) = length.take_if(|_| header.trim().is_empty()) {
            let mut body = Vec::new();
            (&mut input).take(length).read_to_end(&mut body).await?;
            let body = mended(&body);
            output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).await?;
        }
    }
    Ok(())
}

fn mended(body: &[u8]) -> String {
    let text = without_lone_surrogates(String::from_utf8_lossy(body).into_owned());
    let stand_in = |method, id: Value| json!({ "jsonrpc": "2.0", "method": method, "id": id }).to_string();
    let Ok(mut message) = serde_json::from_str::<Value>(&text) else { return stand_in(NOT_JSON, Value::Null) };
    let id = message.get("id").filter(|id| id.is_i64() || id.is_string()).cloned().unwrap_or_default();
    // Clients differ on whether `shutdown` and `exit` have no parameters, or null ones.
    if let Some(fields) = message.as_object_mut().filter(|fields| fields.get("params") == Some(&Value::Null)) {
        fields.remove("params");
    }
    let text = message.to_string();
    let is_message = match message.get("method") {
        Some(_) => serde_json::from_value::<Request>(message).is_ok(),
        None => message.is_object() && serde_json::from_value::<Response>(message).is_ok(),
    };
    if is_message { text } else { stand_in(NOT_A_MESSAGE, id) }
}

/// An editor's text can hold half of a surrogate pair, which a Rust string can't. U+FFFD takes the same one column.
fn without_lone_surrogates(mut json: String) -> String {
    let unit = |json: &str, at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut at = 0;
    while let Some(found) = json.as_bytes().get(at..).and_then(|rest| rest.iter().position(|&byte| byte == b'\\')) {
        at += found;
        match (unit(&json, at), unit(&json, at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => at += 6,
            (Some(0xD800..0xE000), _) => json.replace_range(at..at + 6, "\\uFFFD"),
            _ => {}
        }
        at += 2;
    }
    json
}
