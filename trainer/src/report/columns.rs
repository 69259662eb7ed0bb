//! A table for the terminal, made a column at a time.

/// A line of headings, and one for each of its rows.
pub(crate) struct Columns<'r, Row> {
    rows: &'r [Row],
    lines: Vec<String>,
}

impl<'r, Row> Columns<'r, Row> {
    pub fn of(rows: &'r [Row]) -> Self {
        Self { rows, lines: vec![String::new(); rows.len() + 1] }
    }

    pub fn left<Cell: ToString>(&mut self, heading: &str, cell: impl Fn(&'r Row) -> Cell) {
        self.add(heading, cell, |cell, width| format!("{cell:<width$}  "));
    }

    pub fn right<Cell: ToString>(&mut self, heading: &str, cell: impl Fn(&'r Row) -> Cell) {
        self.add(heading, cell, |cell, width| format!("{cell:>width$}  "));
    }

    fn add<Cell: ToString>(
        &mut self,
        heading: &str,
        cell: impl Fn(&'r Row) -> Cell,
        padded: fn(&str, usize) -> String,
    ) {
        let cells = [heading.to_owned()]
            .into_iter()
            .chain(self.rows.iter().map(|row| cell(row).to_string()));
        let cells = Vec::from_iter(cells.map(|cell| cell.replace(['\n', '\t'], " ")));
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        // The formatter takes no greater width.
        let width = width.min(u16::MAX.into());
        self.lines.iter_mut().zip(cells).for_each(|(line, cell)| *line += &padded(&cell, width));
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.lines.iter().map(|line| line.trim_end().to_owned())
    }

    pub fn text(&self) -> String {
        Vec::from_iter(self.lines()).join("\n")
    }
}
