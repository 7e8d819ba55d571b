//! Every shader, validated and translated for Vulkan, Metal and DX12 with no GPU, and compiled by a browser.

use glyphloom::internals::kernel;
use naga::{
    Expression, MathFunction, RelationalFunction, Statement, TypeInner,
    back::{hlsl, msl, spv},
    valid::{Capabilities, ValidationFlags, Validator},
};

const SOURCES: [&str; 7] = [
    kernel::field::SOURCE,
    kernel::threads::SOURCE,
    kernel::fabric::SOURCE,
    kernel::surface::SOURCE,
    kernel::draw::SOURCE,
    kernel::print::SOURCE,
    kernel::blit::SOURCE,
];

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
            // WGSL lets these be wrong by 2 to the -11, and a quotient by 2.5 in its last place.
            Expression::Math { fun: MathFunction::Sin | MathFunction::Cos, .. } => Some("a built-in sine"),
            Expression::Math { fun: MathFunction::Ceil, .. } => Some("ceil, which an exact quotient may tip over"),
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
        fn f(i: u32, x: f32) -> bool { var v = vec4f(); v[i] = pow(cos(x), ceil(x / 2.0)); return x != x; }";
    assert_eq!(hazards(careless).len(), 6);
}

#[cfg(target_os = "linux")]
mod in_chromium {
    use std::{
        io::{BufRead, BufReader, Write},
        net::TcpListener,
        os::unix::fs::MetadataExt,
        process::Stdio,
        time::Duration,
    };

    use super::SOURCES;
    use crate::{
        desktop::{Process, until},
        support::Folder,
    };

    /// Builds a pipeline for every entry point within WebGPU's default limits, and posts each module's errors.
    const PAGE: &str = r#"<script type="module">
        const device = await (await navigator.gpu.requestAdapter()).requestDevice();
        const results = [];
        for (const code of SOURCES) {
            const module = device.createShaderModule({ code });
            const errors = (await module.getCompilationInfo()).messages.map(it => `${it.lineNum}: ${it.message}`);
            let built = 0;
            for (const [, stage, entryPoint] of code.matchAll(/@(compute|fragment)[^]*?fn (\w+)/g)) {
                const pipeline = stage === "compute"
                    ? device.createComputePipelineAsync({ layout: "auto", compute: { module, entryPoint } })
                    : device.createRenderPipelineAsync({
                        layout: "auto",
                        vertex: { module, entryPoint: { paint_stamp: "place_stamp", paint_facet: "place_quad" }[entryPoint] ?? "cover" },
                        fragment: { module, entryPoint, targets: [{ format: "bgra8unorm" }] },
                    });
                await pipeline.then(() => built++, error => errors.push(`${entryPoint}: ${error.message}`));
            }
            results.push([built, errors]);
        }
        await fetch("/results", { method: "POST", body: JSON.stringify(results) + "\n" });
    </script>"#;
    const FLAGS: &str = "--headless --no-first-run --disable-quic --disable-background-networking \
        --disable-component-update --disable-sync --user-data-dir=profile --enable-unsafe-webgpu \
        --use-webgpu-adapter=swiftshader --enable-features=Vulkan --use-vulkan=swiftshader --use-angle=swiftshader";

    /// How many pipelines each source gave, and its errors.
    fn compile(sources: &[&str]) -> Vec<(usize, Vec<String>)> {
        let page = PAGE.replace("SOURCES", &serde_json::to_string(sources).unwrap());
        let (folder, server) = (Folder::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        server.set_nonblocking(true).unwrap();
        let mut chromium = folder.tool("chromium", FLAGS);
        // Chromium's sandbox refuses to start as root.
        chromium.args((folder.path("").metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
        chromium.arg(format!("http://{}/", server.local_addr().unwrap())).stdout(Stdio::null()).stderr(Stdio::null());
        let _browser = Process(chromium.spawn().unwrap());
        loop {
            let (mut stream, _) = until("the browser asks for something", || server.accept().ok());
            // A browser opens connections that it may never use.
            stream.set_read_timeout(Some(Duration::from_secs(2))).unwrap();
            let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
            if head.first().is_some_and(|line| line.starts_with("POST")) {
                return serde_json::from_str(&lines.next().unwrap()).unwrap();
            }
            write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n{page}").ok();
        }
    }

    #[test]
    fn every_shader_compiles_and_one_that_only_naga_takes_does_not() {
        let careless = "fn f(a: u32) -> u32 { return a << 8u | 1u; }";
        let results = compile(&[&SOURCES[..], &[careless]].concat());
        for (source, (built, errors)) in SOURCES.iter().zip(&results) {
            assert_eq!(*errors, [""; 0]);
            assert_eq!(*built, source.matches("@compute").count() + source.matches("@fragment").count());
        }
        assert!(!results[SOURCES.len()].1.is_empty());
    }
}
