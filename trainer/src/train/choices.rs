//! The settings that are one of a few words.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::network;
use crate::{Error, Result};

/// An enum that is spelled the same in a study's file, on the command line and in a report.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        ///
        /// ```
        #[doc = concat!("use graphcam::train::", stringify!($name), ";\n")]
        $(#[doc = concat!(
            "assert_eq!(", stringify!($word), ".parse(), Ok(", stringify!($name::$variant), "));"
        )])+
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub(crate) const WORDS: &[&str] = &[$($word),+];
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self { $(Self::$variant => $word,)+ })
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(word: &str) -> Result<Self> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(Error::new(format!("{word:?} is none of {}", Self::WORDS.join(", ")))),
                }
            }
        }
    };
}

choice! {
    /// The kind of every message-passing layer.
    Architecture {
        /// The graph isomorphism network of Xu et al.
        Gin = "gin",
        /// GraphConv of Morris et al.
        GraphConv = "graphconv",
        /// Principal neighbourhood aggregation of Corso et al.
        Pna = "pna",
        /// The graph echo state network of Gallicchio and Micheli. It needs no libtorch.
        Gesn = "gesn",
        /// The graph convolutional network of Kipf and Welling.
        Gcn = "gcn",
        /// GraphSAGE of Hamilton et al.
        Sage = "sage",
    }
}

choice! {
    /// How GIN, GraphConv and SAGE join a node's neighbours.
    Aggregator {
        /// It tells multisets apart.
        Sum = "sum",
        /// It sees proportions only.
        Mean = "mean",
        /// It sees the set only.
        Max = "max",
    }
}

choice! {
    /// How a GCN weighs a node and its neighbours.
    Normalisation {
        /// By `(d_u d_v)^-½`, as Kipf and Welling do.
        Symmetric = "symmetric",
        /// Equally.
        Mean = "mean",
    }
}

choice! {
    /// What PNA takes from a node's messages.
    Statistic {
        /// Their mean.
        Mean = "mean",
        /// Their standard deviation.
        Std = "std",
        /// The least.
        Min = "min",
        /// The greatest.
        Max = "max",
        /// Their sum.
        Sum = "sum",
    }
}

choice! {
    /// How PNA scales its statistics by the degree `d`.
    Scaler {
        /// By 1.
        Identity = "identity",
        /// By `ln(d + 1) / δ`.
        Amplification = "amplification",
        /// By `δ / ln(d + 1)`.
        Attenuation = "attenuation",
    }
}

choice! {
    /// How the nodes of a graph are joined.
    Pooling {
        /// Their sum.
        Sum = "sum",
        /// Their mean.
        Mean = "mean",
    }
}

choice! {
    /// Which embeddings the classifier reads.
    Readout {
        /// The last layer's.
        Last = "last",
        /// The input features and every layer's, as in the GIN paper.
        Concat = "concat",
    }
}

choice! {
    /// What the first layer reads from each node.
    Features {
        /// The labels and attributes that tell nodes apart. Where none do: a constant for layers
        /// that can count neighbours, and the degree for those that cannot.
        Auto = "auto",
        /// The same for every node, so that only structure counts.
        Constant = "constant",
        /// The label, one-hot.
        Label = "label",
        /// The degree, one-hot.
        Degree = "degree",
        /// The attributes, standardised over the training graphs.
        Attributes = "attributes",
        /// Both.
        LabelAndAttributes = "label+attributes",
    }
}

choice! {
    /// Where gradients are computed.
    Device {
        /// One core.
        Cpu = "cpu",
        /// The first NVIDIA GPU.
        Cuda = "cuda",
    }
}

/// Gives a choice the method `stored`: its twin in the model file.
macro_rules! stored {
    ($($name:ident: $($variant:ident)+;)+) => {$(
        #[cfg_attr(not(feature = "torch"), allow(dead_code))]
        impl $name {
            pub(super) fn stored(self) -> network::$name {
                match self { $(Self::$variant => network::$name::$variant,)+ }
            }
        }
    )+};
}

stored! {
    Aggregator: Sum Mean Max;
    Normalisation: Symmetric Mean;
    Statistic: Mean Std Min Max Sum;
    Scaler: Identity Amplification Attenuation;
    Pooling: Sum Mean;
}

impl Readout {
    pub(super) fn stored(self) -> network::Readout {
        match self {
            Self::Last => network::Readout::Last,
            Self::Concat => network::Readout::Concat { input: true },
        }
    }

    /// Whether the classifier reads the output of `layer`, of which 0 is the input.
    pub(super) fn reads(self, layer: usize, layers: usize) -> bool {
        self == Self::Concat || layer == layers
    }
}
