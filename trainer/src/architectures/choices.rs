//! The parts of a design that are one of a few words.

/// An enum that is spelled the same in a study's file, on the command line and in a report.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $word:tt,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[derive(strum::Display, strum::EnumString, strum::VariantNames)]
        #[strum(parse_err_ty = $crate::Error, parse_err_fn = $crate::wording::none_of::<Self>)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $word)] #[strum(serialize = $word)] $variant,)+
        }
    };
}

pub(crate) use choice;

choice! {
    /// How GIN, GINE, GraphConv and SAGE join a node's neighbours.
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
        /// The greatest of each channel.
        Max = "max",
        /// Their sum, weighed by the softmax of a learned score.
        Attention = "attention",
    }
}

choice! {
    /// Which embeddings the head reads.
    Readout {
        /// The last layer's.
        Last = "last",
        /// The input features and every layer's, as in the GIN paper.
        Concat = "concat",
        /// The greatest of each channel over the layers: jumping knowledge.
        Max = "max",
    }
}

choice! {
    /// What follows each layer, and stands between the Linears of an MLP.
    Nonlinearity {
        /// `max(x, 0)`.
        Relu = "relu",
        /// `x` if positive, else `0.01 x`.
        LeakyRelu = "leaky-relu",
        /// `x` if positive, else `exp(x) − 1`.
        Elu = "elu",
        /// `x Φ(x)`.
        Gelu = "gelu",
        /// `x sigmoid(x)`.
        Silu = "silu",
        /// `ln(1 + exp(x))`.
        Softplus = "softplus",
        /// The hyperbolic tangent.
        Tanh = "tanh",
        /// `1 / (1 + exp(−x))`.
        Sigmoid = "sigmoid",
    }
}
