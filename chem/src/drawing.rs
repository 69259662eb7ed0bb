//! A structural formula as lines and letters, for whoever draws it.

use omgkit_depict::geom::Point2;
use omgkit_depict::label::Run;
use omgkit_depict::render::{self, Primitive};
use omgkit_depict::style::Style;

use crate::molecule::Molecule;

const STYLE: Style = Style {
    bond_length_pt: Drawing::BOND,
    bold_width_pt: 6.0,
    margin_width_pt: 2.5,
    hash_spacing_pt: 4.5,
    bond_spacing_pct: 16.0,
    atom_label_pt: Drawing::LETTERS,
    ..Style::ACS_1996
};

/// In pixels, with y downwards from the top left corner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drawing {
    /// Its width and height.
    pub size: [f64; 2],
    /// Where each atom is.
    pub atoms: Vec<[f64; 2]>,
    /// Bonds and labels.
    pub marks: Vec<Mark>,
    /// False if a double bond has the wrong geometry, as a trans bond in a large ring may, or if a
    /// stereocentre lacks its wedge.
    pub is_stereo_true: bool,
}

/// A piece of a [`Drawing`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Mark {
    /// One stroke of a bond.
    Line([[f64; 2]; 2]),
    /// A filled triangle: a bond that points at the viewer.
    Wedge([[f64; 2]; 3]),
    /// An element with its hydrogens and charge, in Arial, centred on a point.
    Label([f64; 2], Vec<(Script, String)>),
}

/// Where a part of a label stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    /// On the line.
    Normal,
    /// Below it, as a count of hydrogens does.
    Sub,
    /// Above it, as a charge does.
    Super,
}

impl Drawing {
    /// The length of a bond.
    pub const BOND: f64 = 44.0;
    /// The size of a label's font.
    pub const LETTERS: f64 = 18.0;

    /// Beyond this many atoms the layout would take many seconds.
    pub const MOST_ATOMS: usize = 250;

    /// Lays `molecule` out, unless it is too large or too tangled.
    pub fn of(molecule: &Molecule) -> Option<Self> {
        let molecule =
            Some(&molecule.0).filter(|molecule| molecule.num_atoms() <= Self::MOST_ATOMS)?;
        let layout = omgkit_depict::generate(molecule, &STYLE);
        layout.coords.iter().all(|at| at.x.is_finite() && at.y.is_finite()).then_some(())?;
        let scene = render::scene(molecule, &layout, &STYLE);
        // The layout may add hydrogens to carry a wedge. They come last.
        let bounds = render::bounds(&layout.coords, &layout.drawn(molecule), &STYLE);
        let own = layout.coords.iter().take(molecule.num_atoms());
        Some(Self {
            size: [scene.width, scene.height],
            atoms: own.map(|&at| pair(render::to_canvas(at, bounds, Self::BOND))).collect(),
            is_stereo_true: layout.misdrawn_stereo.is_empty() && layout.unwedged.is_empty(),
            marks: scene.items.into_iter().flat_map(marks).collect(),
        })
    }
}

fn pair(point: Point2) -> [f64; 2] {
    [point.x, point.y]
}

fn marks(primitive: Primitive) -> Vec<Mark> {
    let across = |from: Point2, to: Point2, wide: f64| {
        Point2::new(from.y - to.y, to.x - from.x).normalized() * (wide / 2.0)
    };
    match primitive {
        Primitive::Line { from, to, .. } => vec![Mark::Line([from, to].map(pair))],
        Primitive::Wedge { from, to, wide } => {
            let half = across(from, to, wide);
            vec![Mark::Wedge([from, to + half, to - half].map(pair))]
        }
        Primitive::Hash { from, to, wide, spacing, .. } => {
            let rungs = ((from.dist(to) / spacing) as u32).max(2);
            let rung = |rung| {
                let share = f64::from(rung) / f64::from(rungs);
                let (middle, half) = (from + (to - from) * share, across(from, to, wide * share));
                Mark::Line([middle + half, middle - half].map(pair))
            };
            (1..=rungs).map(rung).collect()
        }
        Primitive::Text { at, runs, .. } => {
            let parts = runs.into_iter().map(|run| match run {
                Run::Normal(text) => (Script::Normal, text),
                Run::Sub(text) => (Script::Sub, text),
                Run::Sup(text) => (Script::Super, text),
            });
            vec![Mark::Label(pair(at), parts.collect())]
        }
        // The style asks for none of these.
        Primitive::Ball { .. } | Primitive::Stick { .. } | Primitive::AromaticFill { .. } => vec![],
    }
}
