//! Finding an adjacency matrix in a table: which of its margins are names, and whether the numbers
//! could as well be a short list of edges.

use std::collections::{HashMap, HashSet};

use super::super::text::Text;
use super::grid::Grid;
use super::layout::plain;
use super::survey::is_count;
use crate::data::{Format, ReadOptions, value};
use crate::wording::{counted, quoted};
use crate::{Error, Result};

/// Lists of edges have up to this many columns as a rule: two ends, a weight and a time.
const NARROW: usize = 4;

pub(in super::super) struct Square {
    pub(super) grid: Grid,
    pub(super) nodes: usize,
    has_header: bool,
    has_row_names: bool,
    /// The column of each row's node.
    order: Vec<usize>,
}

enum Verdict {
    Matrix,
    Other,
    Either,
}

impl Square {
    /// The matrix that `text` is. If the user did not say that it is one, it may be none.
    pub fn find(text: &Text, options: &ReadOptions) -> Result<Option<Self>> {
        let is_told = options.data_format == Some(Format::Matrix);
        let square = match Self::cut(text, options)? {
            Ok(square) => square,
            Err(fault) if is_told => return Err(fault),
            Err(_) => return Ok(None),
        };
        match square.verdict() {
            _ if is_told => Ok(Some(square)),
            Verdict::Matrix => Ok(Some(square)),
            Verdict::Other => Ok(None),
            Verdict::Either => Err(text.error_at(
                square.grid.top.offset,
                "this could be an adjacency matrix, or another table that is square; pass \
                 --data-format matrix, or --edge-columns 1,2 if each row is an edge",
            )),
        }
    }

    /// What is amiss with `text` as a matrix, if it nearly is one.
    pub fn damage(text: &Text, options: &ReadOptions) -> Option<Error> {
        let fault =
            Grid::is_nearly_square(text, NARROW).then(|| Self::cut(text, options))?.ok()?.err()?;
        Some(Error::new(format!(
            "{fault}. That is if this is an adjacency matrix; if each row is an edge, pass --edge-columns FROM,TO"
        )))
    }

    /// The outer error is for a matrix that is ambiguous, and the inner says why there is none.
    fn cut(text: &Text, options: &ReadOptions) -> Result<Result<Self>> {
        let (grid, header) = match Grid::of(text, options.decimal_comma) {
            Ok(grid) => (grid, options.edge_header),
            Err(fault) => return Ok(Err(fault)),
        };
        let (rows, width, offset) = (grid.firsts.len(), grid.width, grid.top.offset);
        let (has_header, has_row_names) = match rows as i64 - width as i64 {
            1 => (true, false),
            -1 => (false, true),
            _ => (true, true),
        };
        let mut square = Self::new(grid, has_header, has_row_names);
        if rows == width && !square.grid.has_words_on_top && !square.grid.has_words_in_front(0) {
            let has_names = header.or(square.has_numbers_for_names()).ok_or_else(|| {
                text.error_at(offset, "cannot tell whether the first row and column of the matrix are names; pass --edge-header yes or no")
            })?;
            square = Self::new(square.grid, has_names, has_names);
        }
        if let Some((name, offset)) = square.misplaced_name() {
            let message = format!(
                "the rows and columns of the matrix have not all the same names, and {} is not in the same place among them; correct the names",
                quoted(name)
            );
            return Ok(Err(text.error_at(offset, message)));
        }
        let Self { grid, nodes, has_header, has_row_names, .. } = &square;
        let fault = if rows.abs_diff(width) > 1 || *nodes == 0 {
            let (rows, columns) = (counted(rows, "row"), counted(width, "column"));
            format!(
                "the table has {rows} and {columns}; an adjacency matrix is square, but for a row or a column of names"
            )
        } else if !has_header && (grid.has_words_on_top || header == Some(true)) {
            "the matrix has fewer rows below its header than columns; it may be cut short".into()
        } else if !has_row_names && grid.has_words_in_front(usize::from(*has_header))
            || *has_header && (header == Some(false) || square.column_names().len() != *nodes)
        {
            "the matrix has not as many rows as columns of numbers; remove those of totals".into()
        } else {
            return Ok(Ok(square));
        };
        Ok(Err(text.error_at(offset, fault)))
    }

    fn new(grid: Grid, has_header: bool, has_row_names: bool) -> Self {
        let nodes = (grid.width.saturating_sub(usize::from(has_row_names)))
            .min(grid.firsts.len() - usize::from(has_header));
        let order = (0..nodes).collect();
        let mut square = Self { grid, nodes, has_header, has_row_names, order };
        if let Some(order) = square.order_by_names() {
            square.order = order;
        }
        square
    }

    /// R leaves out the corner.
    fn column_names(&self) -> &[String] {
        let cells = &self.grid.top.cells;
        match self.has_header {
            true => &cells[usize::from(self.has_row_names && cells.len() == self.grid.width)..],
            false => &[],
        }
    }

    fn row_names(&self) -> impl Iterator<Item = &String> + Clone {
        let rows = self.grid.firsts.iter().skip(usize::from(self.has_header));
        rows.map(|first| &first.0).filter(|_| self.has_row_names)
    }

    /// Where both margins have the same names, in any order. R respells those of the columns.
    fn order_by_names(&self) -> Option<Vec<usize>> {
        let respelled = |name: &str| plain(name).trim_start_matches('x').to_owned();
        let spellings: [&dyn Fn(&str) -> String; 2] =
            [&|name| value::category(name).into(), &respelled];
        spellings.into_iter().find_map(|spell| {
            let mut columns: HashMap<_, _> =
                self.column_names().iter().map(|name| spell(name)).zip(0..).collect();
            let order = self
                .row_names()
                .map(|name| columns.remove(&spell(name)))
                .collect::<Option<Vec<_>>>()?;
            (order.len() == self.nodes && order.iter().all(|&column| column < self.nodes))
                .then_some(order)
        })
    }

    /// Whether both margins have names that do more than count, and these do not match.
    pub(super) fn has_other_names(&self) -> bool {
        let margins = [Vec::from_iter(self.row_names()), Vec::from_iter(self.column_names())];
        margins.iter().all(|names| !names.is_empty() && !counts(names))
            && self.order_by_names().is_none()
    }

    /// A row that would then be paired with another column than that of its name.
    fn misplaced_name(&self) -> Option<(&String, usize)> {
        let columns = self.has_other_names().then(|| self.column_names())?;
        let known = HashSet::<&String>::from_iter(columns);
        let mut rows = self.row_names().zip(columns).enumerate();
        let (node, (name, _)) =
            rows.find(|(_, (row, column))| row != column && known.contains(row))?;
        Some((name, self.offset(node)))
    }

    /// Each node's name, from the margin that does more than count.
    pub(super) fn names(&self) -> Option<Vec<&String>> {
        let (rows, columns) =
            (Vec::from_iter(self.row_names()), Vec::from_iter(self.column_names()));
        let are_columns_better = rows.iter().all(|name| name.is_empty())
            || !columns.is_empty() && counts(&rows) && self.order_by_names().is_none();
        Some(if are_columns_better { columns } else { rows }).filter(|names| !names.is_empty())
    }

    /// Where the row of `node` stands.
    pub(super) fn offset(&self, node: usize) -> usize {
        self.grid.firsts[node + usize::from(self.has_header)].1
    }

    /// NaN where the value is missing.
    pub(super) fn cell(&self, from: usize, to: usize) -> f32 {
        let row = from + usize::from(self.has_header);
        self.grid.numbers[row * self.grid.width + self.order[to] + usize::from(self.has_row_names)]
    }

    /// 0 where there is no edge.
    pub(super) fn weight(&self, from: usize, to: usize) -> f32 {
        Some(self.cell(from, to)).filter(|cell| !cell.is_nan()).unwrap_or(0.0)
    }

    pub(super) fn places(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let nodes = self.nodes;
        (0..nodes).flat_map(move |from| (0..nodes).map(move |to| (from, to)))
    }

    fn all(&self, holds: impl Fn(f32) -> bool) -> bool {
        self.places().all(|(from, to)| holds(self.weight(from, to)))
    }

    pub(super) fn is_binary(&self) -> bool {
        self.all(|weight| weight == 0.0 || weight == 1.0)
    }

    /// Up to rounding, by which a computed correlation differs from its mirror image.
    pub(super) fn is_symmetric(&self) -> bool {
        self.places().all(|(from, to)| {
            let (forth, back) = (self.weight(from, to), self.weight(to, from));
            (forth - back).abs() <= 1e-5 * forth.abs()
        })
    }

    fn is_hollow(&self) -> bool {
        (0..self.nodes).all(|node| self.weight(node, node) == 0.0)
    }

    /// Of a table that is all numbers, cut as if its margins were names. `None` if either fits.
    fn has_numbers_for_names(&self) -> Option<bool> {
        let (names, corner) = (self.column_names(), self.grid.top.cell(0));
        let lacks_diagonal = (0..self.nodes).all(|node| self.cell(node, node).is_nan());
        let is_whole = names.iter().all(|name| value::whole(name).is_some());
        let is_counted = counts(&Vec::from_iter(names));
        if !is_whole || self.order_by_names().is_none() && !(is_counted && corner.is_empty()) {
            return Some(false);
        }
        if value::is_missing(corner) {
            return Some(!lacks_diagonal || is_counted && self.nodes > NARROW);
        }
        let is_unlike = self.is_binary() && !self.all(|weight| weight == 0.0)
            || is_counted && !self.all(|weight| weight.fract() == 0.0);
        (!(is_unlike && self.nodes > 2 || is_counted && self.nodes > 5)).then_some(false)
    }

    fn verdict(&self) -> Verdict {
        let (is_symmetric, is_hollow) = (self.is_symmetric(), self.is_hollow());
        let has_signs = self.nodes > 2 && (is_symmetric || is_hollow);
        let is_large = self.nodes > NARROW;
        let (rows, columns) =
            (Vec::from_iter(self.row_names()), Vec::from_iter(self.column_names()));
        let are_distinct =
            |names: &[&String]| HashSet::<&&String>::from_iter(names).len() == names.len();
        let is_matrix = match (self.has_header, self.has_row_names) {
            (true, true) if self.order_by_names().is_some() => true,
            // A table of features may be square by chance.
            (true, true) if is_large && !has_signs => return Verdict::Either,
            (true, true) => has_signs,
            (false, true) if self.grid.has_words_in_front(0) => has_signs || is_large,
            (false, true) => counts(&rows) && has_signs && (is_large || is_hollow),
            (true, false) if !self.grid.has_words_on_top => {
                let is_named = counts(&columns) || has_signs && are_distinct(&columns);
                let is_plain =
                    is_large || self.is_binary() || is_hollow && (is_symmetric || counts(&columns));
                is_named && is_plain && self.nodes > 2
            }
            (_, false) => return self.against_edges(is_symmetric, is_hollow),
        };
        if is_matrix { Verdict::Matrix } else { Verdict::Other }
    }

    /// Three edges with weights make a square too.
    fn against_edges(&self, is_symmetric: bool, is_hollow: bool) -> Verdict {
        let nodes = self.nodes;
        if nodes < 3 {
            return Verdict::Other;
        }
        let ends: Vec<_> = (0..nodes).map(|row| [self.cell(row, 0), self.cell(row, 1)]).collect();
        let are_ids = ends.as_flattened().iter().all(|end| end.fract() == 0.0);
        let distinct: HashSet<_> = ends.iter().map(|ends| ends.map(f32::to_bits)).collect();
        let is_simple = distinct.len() == nodes && ends.iter().all(|[from, to]| from != to);
        let is_whole = self.all(|weight| weight.fract() == 0.0);
        let has_zero_weight = (0..nodes).any(|row| self.weight(row, 2) == 0.0);
        let is_matrix = !are_ids
            || self.is_binary()
            || is_hollow && (is_symmetric || !is_simple)
            || nodes > NARROW && (is_symmetric || is_hollow || !is_simple)
            || nodes > 2 * NARROW && is_whole;
        let is_list = !is_hollow
            && (is_simple || !is_symmetric && !has_zero_weight)
            && (nodes <= NARROW || !is_whole);
        match (is_matrix, is_list) {
            (true, _) => Verdict::Matrix,
            (false, true) => Verdict::Other,
            (false, false) => Verdict::Either,
        }
    }
}

fn counts(names: &[&String]) -> bool {
    is_count(names.iter().map(|name| value::whole(name)))
}
