// What every compute kernel is given.

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<uniform> relax_round: Round;
// The sum of every dispatch's serial number. The host keeps the same sum, and so can tell when work was dropped.
@group(0) @binding(2) var<storage, read_write> ledger: atomic<u32>;
@group(0) @binding(3) var<storage, read> lattice: array<f32>;

fn sign_ledger(id: vec3u) {
    if all(id == vec3u(0u)) {
        atomicAdd(&ledger, params.serial);
    }
}
