//! Every shader, validated and translated for Vulkan, Metal and DX12 with no GPU.

use glyphloom::internals::kernel;
use naga::{
    Expression, MathFunction, RelationalFunction, Statement, TypeInner,
    back::{hlsl, msl, spv},
    valid::{Capabilities, ValidationFlags, Validator},
};

const SOURCES: [&str; 4] = [kernel::field::SOURCE, kernel::cloth::SOURCE, kernel::draw::SOURCE, kernel::blit::SOURCE];

#[test]
fn shaders_translate_to_spirv_msl_and_hlsl() {
    for source in SOURCES {
        let module = naga::front::wgsl::parse_str(source).unwrap();
        let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
        assert!(spv::write_vec(&module, &info, &Default::default(), None).unwrap().len() > 100);

        let options = msl::Options { lang_version: (2, 0), ..Default::default() };
        let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert_eq!(metal.entry_point_names.iter().flatten().count(), module.entry_points.len());

        // Shader model 5.1 is what FXC compiles.
        let (mut text, options) =
            (String::new(), hlsl::Options { shader_model: hlsl::ShaderModel::V5_1, ..Default::default() });
        let direct = hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None).unwrap();
        assert_eq!(direct.entry_point_names.iter().flatten().count(), module.entry_points.len());
    }
}

fn stores(block: &naga::Block) -> Vec<naga::Handle<Expression>> {
    let of = |statement: &Statement| match statement {
        Statement::Store { pointer, .. } => vec![*pointer],
        Statement::Block(inner) => stores(inner),
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => [stores(first), stores(second)].concat(),
        Statement::Switch { cases, .. } => cases.iter().flat_map(|case| stores(&case.body)).collect(),
        _ => Vec::new(),
    };
    block.iter().flat_map(of).collect()
}

/// What some GPU's compiler rejects, ignores or leaves undefined.
fn hazards(source: &str) -> Vec<&'static str> {
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    let helpers = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries =
        module.entry_points.iter().enumerate().map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let mut found = Vec::new();
    for (function, types) in helpers.chain(entries) {
        for pointer in stores(&function.body) {
            let Expression::Access { base, .. } = function.expressions[pointer] else { continue };
            let target = types[base].ty.inner_with(&module.types).pointer_base_type().unwrap();
            if matches!(target.inner_with(&module.types), TypeInner::Vector { .. }) {
                found.push("a write through a dynamic vector index");
            }
        }
        found.extend(function.expressions.iter().filter_map(|(_, expression)| match expression {
            Expression::Relational { fun: RelationalFunction::IsNan | RelationalFunction::IsInf, .. } => {
                Some("a NaN test")
            }
            Expression::Binary { op: naga::BinaryOperator::NotEqual, left, right } if left == right => {
                Some("a NaN test")
            }
            Expression::Math { fun: MathFunction::Pow | MathFunction::SmoothStep, .. } => Some("pow or smoothstep"),
            _ => None,
        }));
    }
    let shared = module.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::WorkGroup);
    let bytes: u32 = shared.map(|(_, it)| module.types[it.ty].inner.size(module.to_ctx())).sum();
    found.extend((bytes > 16 << 10).then_some("more than 16 KiB of workgroup memory"));
    found
}

#[test]
fn shaders_avoid_what_fxc_and_fast_math_break() {
    for source in SOURCES {
        assert_eq!(hazards(source), [""; 0]);
    }
    let careless = "var<workgroup> big: array<f32, 5000>;
        fn f(i: u32, x: f32) -> bool { var v = vec4f(); v[i] = pow(x, 4.0); return x != x; }";
    assert_eq!(hazards(careless).len(), 4);
}
