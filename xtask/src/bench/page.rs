//! Writing the results into the manual.

use anyhow::{Context, Result};

pub const PAGE: &str = "docs/performance.md";
pub const EVALUATION: &str = "docs/evaluation.md";
pub const CHART: &str = "docs/images/speed.svg";

/// `page` with `text` in place of what stands between the marks of this `name`.
pub fn with_section(page: &str, name: &str, text: &str) -> Result<String> {
    let (start, end) = (format!("<!-- bench: {name} -->\n"), "<!-- end -->");
    let parts =
        page.split_once(&start).and_then(|(head, rest)| Some((head, rest.split_once(end)?.1)));
    let (head, tail) =
        parts.with_context(|| format!("the page lacks `{}` or its `{end}`", start.trim()))?;
    Ok(format!("{head}{start}\n{text}\n{end}{tail}"))
}

#[cfg(test)]
mod tests {
    use super::with_section;

    #[test]
    fn replaces_one_section_and_misses_none() {
        let page =
            "a\n<!-- bench: x -->\nold\n<!-- end -->\nb\n<!-- bench: y -->\nkept\n<!-- end -->\n";
        assert_eq!(with_section(page, "x", "new\n").unwrap(), page.replace("old", "\nnew\n"));
        assert!(with_section(page, "z", "new\n").is_err());
    }
}
