//! The settings of training that are one of a few words.

use crate::architectures::choice;

choice! {
    /// What the first layer reads from each node.
    Features {
        /// The labels and attributes that tell nodes apart. Where none do: a constant for layers
        /// that can count neighbours, and the degree for those that cannot.
        Auto = "auto",
        /// The same for every node, so that only structure counts.
        Constant = "constant",
        /// The label, one-hot; or of more than 1024, a row of a table.
        Label = "label",
        /// The degree, one-hot.
        Degree = "degree",
        /// The attributes, standardised over the training graphs.
        Attributes = "attributes",
        /// Both.
        LabelAndAttributes = "label+attributes",
        /// The sum of a learned vector for the label, one for each whole-number attribute, and a
        /// Linear of the other attributes. Edges' whole numbers get tables too.
        Embedded = "embedded",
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

choice! {
    /// The figure of the validation part that chooses the epoch.
    StopOn {
        /// The loss.
        Loss = "loss",
        /// AUROC where there is one: of two classes, or the mean over labels. Otherwise the loss, which
        /// in a regression falls with the RMSE.
        Metric = "metric",
    }
}
