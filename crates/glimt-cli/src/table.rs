//! Tables for a terminal.

use std::io::{Result, Write};

/// Text from a file must not reach a terminal as control codes.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Prints rows under their headings. Those of columns that are set to the left start with `<`.
pub fn print<const N: usize>(
    out: &mut impl Write,
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Result<()> {
    let first = headings.map(|heading| heading.trim_start_matches('<').to_owned());
    let rows: Vec<_> = [first].into_iter().chain(rows).map(|row| row.map(|cell| printable(&cell))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60));
    for row in rows {
        let cell = |column: usize| match (&row[column], widths[column]) {
            (cell, width) if headings[column].starts_with('<') => format!("{cell:<width$}"),
            (cell, width) => format!("{cell:>width$}"),
        };
        writeln!(out, "{}", (0..N).map(cell).collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}
