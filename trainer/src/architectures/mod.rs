//! The architectures. Each is a function that adds one layer to a program, in a file of its own,
//! and a line in the list below. `frame.rs` puts the layers between an input and a head.

mod choices;
mod definition;
mod design;
mod draft;
mod embedding;
mod encoding;
mod frame;
mod spectrum;

pub(crate) use choices::choice;
pub use choices::{Aggregator, Nonlinearity, Normalisation, Pooling, Readout, Scaler, Statistic};
pub(crate) use definition::{Definition, EdgeUse, Fitting};
pub(crate) use design::Design;
pub(crate) use draft::{Draft, Ledger};
pub(crate) use encoding::{Encoding, Entry, NodeInput};

macro_rules! architectures {
    ($($variant:ident = $word:tt in $file:ident: $about:literal,)+) => {
        $(mod $file;)+

        choice! {
            /// The kind of every message-passing layer.
            Architecture { $(#[doc = $about] $variant = $word,)+ }
        }

        impl Architecture {
            pub(crate) fn definition(self) -> &'static Definition {
                match self { $(Self::$variant => &$file::DEFINITION,)+ }
            }
        }
    };
}

// The order is public, so new ones go at the end.
architectures! {
    Gin = "gin" in gin: "The graph isomorphism network of Xu et al.",
    GraphConv = "graphconv" in graphconv: "GraphConv of Morris et al.",
    Pna = "pna" in pna: "Principal neighbourhood aggregation of Corso et al.",
    Gesn = "gesn" in gesn: "The graph echo state network of Gallicchio and Micheli. It needs no libtorch.",
    Gcn = "gcn" in gcn: "The graph convolutional network of Kipf and Welling.",
    Sage = "sage" in sage: "GraphSAGE of Hamilton et al.",
    Gine = "gine" in gine: "GIN with edge features, of Hu et al.",
    Gat = "gat" in gat: "The graph attention network of Veličković et al.",
}
