//! The sections that every version has.

use crate::Error;
use crate::features::Encoding;
use crate::format::{
    EncodingRecord, LayerKind, LayerRecord, NumberType, PlanRecord, Pooling, ReadoutRecord,
    Section, check_names, plan, records, section, tag, take,
};
#[cfg(feature = "program")]
use crate::plan::Plan;
use crate::tensor::{Tensors, check_floats};
use crate::workspace::Needs;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Body<'a> {
    pub tensors: Tensors<'a>,
    pub encoding: Encoding<'a>,
    pub layers: &'a [u8],
    pub class_names: &'a [u8],
    pub bias: &'a [f32],
    pub pooling: Pooling,
    pub input_head: &'a [u8],
    /// As they belong in the header.
    pub sizes: [u16; 4],
    #[cfg(feature = "ranges")]
    pub ranges: &'a [u8],
    /// `None` in version 1.
    #[cfg(feature = "program")]
    pub plan: Option<Plan<'a>>,
}

impl<'a> Body<'a> {
    pub(super) fn read(version: u16, sections: &'a [u8]) -> Result<Self, Error> {
        if version > 1 && !cfg!(feature = "program") {
            return Err(Error::Unsupported { feature: "program" });
        }
        let last = if version > 1 { tag::PLAN } else { tag::READOUT };
        let mut rest = sections;
        while !rest.is_empty() {
            let Section { tag, .. } = take(&mut rest)?;
            if tag.is_multiple_of(2) && tag > last {
                return Err(Error::UnknownContent);
            }
        }
        let required = |tag| section(sections, tag).ok_or(Error::Malformed);
        let encoding: EncodingRecord<'_> = take(&mut required(tag::ENCODING)?)?;
        let words =
            bytemuck::try_cast_slice(required(tag::WEIGHTS)?).map_err(|_| Error::Malformed)?;
        let tensors = Tensors::new(words, encoding.integer_steps.is_some(), false);
        let layers = required(tag::LAYERS)?;
        let has_gcn = cfg!(feature = "gcn")
            && records::<LayerRecord<'_>>(layers)
                .any(|layer| matches!(layer.kind, LayerKind::Gcn { .. }));
        let encoding = Encoding::new(encoding, tensors, has_gcn)?;
        let ReadoutRecord { pooling, classes, names, bias, input_head } =
            take(&mut required(tag::READOUT)?)?;
        let bias = tensors.vector(bias, NumberType::F32, classes)?;
        check_names(names, classes)?;
        check_floats(bias)?;
        match tensors.integer {
            _ if bias.is_empty() => Err(Error::Malformed),
            true if !cfg!(feature = "integer") => Err(Error::Unsupported { feature: "integer" }),
            false if !cfg!(feature = "float") => Err(Error::Unsupported { feature: "float" }),
            _ => Ok(Self {
                tensors,
                encoding,
                layers,
                class_names: names,
                bias,
                pooling,
                input_head,
                sizes: [0; 4],
                #[cfg(feature = "ranges")]
                ranges: section(sections, tag::RANGES).unwrap_or_default(),
                #[cfg(feature = "program")]
                plan: if version > 1 { Some(Plan::read(required(tag::PLAN)?)?) } else { None },
            }),
        }
    }

    /// The plan's record, or what it would be for version 1.
    #[inline(always)]
    pub fn signature(&self) -> PlanRecord {
        #[cfg(feature = "program")]
        if let Some(plan) = &self.plan {
            return *plan.record;
        }
        PlanRecord { flags: plan::EXACT, ..PlanRecord::default() }
    }

    /// Whether the model has one of the flags of [`plan`].
    #[inline(always)]
    pub fn has(&self, flag: u16) -> bool {
        self.signature().flags & flag != 0
    }

    #[inline(always)]
    pub fn needs(&self) -> Needs {
        #[cfg(feature = "program")]
        if let Some(plan) = &self.plan {
            return Needs::of_version_2(plan.record, self.bias.len());
        }
        Needs::of_version_1(self.sizes)
    }
}
