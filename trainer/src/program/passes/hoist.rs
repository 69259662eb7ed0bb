//! Taking a dense step once for each node, where it was taken once for each arc.

use super::rewrite::rewrite;
use crate::Result;
use crate::program::definition::Program;
use crate::program::op::Op;

/// `W [h_v ‖ h_u ‖ e]` becomes `W₁ h_v + W₂ h_u + W₃ e`, whose first two products are the nodes'.
pub(super) fn before_gathers(program: &Program) -> Result<Program> {
    rewrite(program, |to, instruction| {
        let Op::Dense { input, affine } = instruction.op else { return None };
        let parts = match &to.new[input].op {
            Op::Concat(parts) => parts.clone(),
            _ => vec![input],
        };
        if !parts.iter().any(|&part| matches!(to.new[part].op, Op::Gather { .. })) {
            return None;
        }
        let (whole, mut first, mut sum) = (to.new.linear_of(affine), 0, None);
        for part in parts {
            let mut dense = whole.columns(first, to.new[part].width);
            if first == 0 {
                dense.bias.clone_from(&whole.bias);
            }
            first += dense.inputs();
            let term = if let Op::Gather { input, end } = to.new[part].op {
                let product = to.new.linear(input, &dense);
                to.new.gather(end, product)
            } else {
                to.new.linear(part, &dense)
            };
            sum = Some(sum.map_or(term, |sum| to.new.add(sum, term)));
        }
        sum
    })
}
