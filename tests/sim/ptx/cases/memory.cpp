#include "sim/ptx/cases/forms.h"

namespace overlab::ptx::test {

std::vector<Forms> memory_forms() {
  const std::string space = "<global|shared|local>";
  const std::string place = " [in_" + space + "]";
  // An atomic between a store of the old value and a load of the new one.
  const auto around = [](const std::string& statement, const std::string& size) {
    const std::string where = "<global|shared>.b" + size;
    return "st." + where + " [in_<global|shared>], a0; " + statement + " ld." + where +
           " d1, [in_<global|shared>];";
  };
  const auto atomic = [&](const std::string& operation, const std::string& size) {
    return around("atom.<global|shared>." + operation + " d0, [in_<global|shared>], a1;", size);
  };
  const auto reduction = [&](const std::string& operation, const std::string& size) {
    return around(
        "red.<global|shared>." + operation + " [in_<global|shared>], a1; mov.b" + size + " d0, 0;",
        size);
  };
  return {
      {"st." + space + ".b64" + place + ", a0; ld." + space + ".$ d0," + place + ";", "b64 = b64",
       "s8 u8 s16 u16 s32 u32 u64 s64 b8 b16 b32 b64 f64"},
      {"st." + space + ".b64" + place + ", 0; st." + space + ".$" + place + ", a0; ld." + space +
           ".b64 d0," + place + ";",
       "b64 = b64", "u8 u16 u32"},
      {"st." + space + ".v4.$" + place + ", {a0, a1, a2, a0}; ld." + space +
           ".v4.$ {d2, d0, d1, d3}," + place + ";",
       "$ $ $ $ = $ $ $", "s8 u8 b8 s16 u16 b16 s32 u32 b32 f32"},
      {"st." + space + ".v2.$" + place + ", {a0, a1}; ld." + space + ".v2.$ {d1, d0}," + place +
           ";",
       "$ $ = $ $", "s8 u8 b8 b16 f32 f64 b32 b64 " + integers},
      {"cvta." + space + ".u64 offset, in_" + space + "; st.b32 [offset+4], a0; ld." + space +
           ".b32 d0, [in_" + space +
           "+4]; isspacep.shared d1, offset; isspacep.local d2, offset; isspacep.global d3, "
           "offset;",
       "b32 pred pred pred = b32"},
      {"cvta." + space + ".u64 offset, in_" + space + "; st.f32 [offset], a0; cvta.to." + space +
           ".u64 offset, offset; ld." + space + ".f32 d0, [offset];",
       "f32 = f32"},
      {"mov.u64 offset, input; cvta.param.u64 offset, offset; isspacep.param d1, offset; ld.b64 "
       "offset, [offset]; sub.u64 d0, from, offset;",
       "u64 pred = u64"},
      {atomic("<add|min|max>.$", "32"), "$ $ = $ $", "s32 u32"},
      {atomic("<inc.u32|dec.u32|and.b32|or.b32|xor.b32|exch.b32>", "32"), "u32 u32 = u32 u32"},
      {atomic("<add.u64|min.u64|max.u64|min.s64|max.s64|and.b64|or.b64|xor.b64|exch.b64>", "64"),
       "u64 u64 = u64 u64"},
      {atomic("add.f32", "32"), "f32 f32 = f32 f32"},
      {atomic("add.f64", "64"), "f64 f64 = f64 f64"},
      {atomic("add.noftz.$", "16"), "$ $ = $ $", "f16 bf16"},
      {atomic("add.noftz.$", "32"), "$ $ = $ $", "f16x2 bf16x2"},
      {around("atom.<global|shared>.cas.b$ d0, [in_<global|shared>], a1, a2;", "$"),
       "b$ b$ = b$ b$ b$", "16 32 64"},
      {reduction("add.$", "32"), "$ $ = $ $", "s32 u32 f32"},
      {reduction("<min|max>.$", "32"), "$ $ = $ $", "s32 u32"},
      {reduction("<inc.u32|dec.u32|and.b32|or.b32|xor.b32>", "32"), "u32 u32 = u32 u32"},
      {reduction("<add.u64|min.u64|max.u64|min.s64|max.s64|and.b64|or.b64|xor.b64>", "64"),
       "u64 u64 = u64 u64"},
      {reduction("add.f64", "64"), "f64 f64 = f64 f64"},
      {reduction("add.noftz.$", "16"), "$ $ = $ $", "f16 bf16"},
      {reduction("add.noftz.$", "32"), "$ $ = $ $", "f16x2 bf16x2"},
      {around("cvta.<global|shared>.u64 offset, in_<global|shared>; atom.add.$ d0, [offset], a1;",
              "32"),
       "$ $ = $ $", "u32 f32"},
  };
}

/// Orders, scopes and hints, none of which changes what one thread sees.
std::vector<Forms> ordering_forms() {
  const std::string stored = "st.global.b32 [in_global], a0; ";
  const std::string loaded = " ld.global.b32 d0, [in_global];";
  return {
      {"ld.global.$.b32 d0, [from];", "b32 = b32", "ca cg cs lu cv nc L1::evict_last L2::128B"},
      {"ld.$.global.b32 d0, [from];", "b32 = b32",
       "weak volatile relaxed.cta relaxed.cluster acquire.gpu acquire.sys mmio.relaxed.sys"},
      {"ld.param.u64 offset, [input]; ldu.global.$ d0, [offset+16000];", "$ = $", "b32 f32 f64"},
      {"st.global.$.b32 [in_global], a0;" + loaded, "b32 = b32", "wb cg cs wt L1::no_allocate"},
      {"st.$.global.b32 [in_global], a0;" + loaded, "b32 = b32",
       "weak volatile relaxed.cta release.gpu release.sys"},
      {stored + "atom.<relaxed|acquire|release|acq_rel>.$.global.add.u32 d1, [in_global], a1;" +
           loaded,
       "u32 u32 = u32 u32", "cta gpu sys"},
      {stored + "$;" + loaded, "b32 = b32",
       "membar.cta membar.gl membar.sys fence.sc.gpu fence.acq_rel.cta"},
      {stored + "$ [in_global];" + loaded, "b32 = b32", "prefetch.global.L2 prefetchu.L1"},
      {stored + "nanosleep.u32 20;" + loaded, "b32 = b32"},
  };
}

std::vector<Forms> async_copy_forms() {
  const auto copy = [](const std::string& cache, const std::string& sizes) {
    return "st.global.v2.b64 [in_global], {a0, a1}; st.shared.v2.b64 [in_shared], {-1, -1}; "
           "membar.gl; cp.async." +
           cache + ".shared.global [in_shared], [in_global], " + sizes +
           "; <cp.async.wait_all|cp.async.commit_group; cp.async.wait_group 0>; ld.shared.v2.b64 "
           "{d0, d1}, [in_shared];";
  };
  return {
      {copy("ca", "$<|, 3|, a2>"), "b64 b64 = b64 b64 pred", "4 8 16"},
      {copy("cg", "16<|, 12|, a2>"), "b64 b64 = b64 b64 pred"},
  };
}

/// Each thread has a barrier of its own, which expects three arrivals.
std::vector<Forms> mbarrier_forms() {
  const std::string start = "mbarrier.init.shared.b64 [in_shared], 3; ";
  const std::string arrive = "mbarrier.arrive.shared.b64 _, [in_shared]; ";
  const std::string end = "mbarrier.inval.shared.b64 [in_shared];";
  return {
      {start +
           "mbarrier.<arrive|arrive_drop><|.noComplete>.shared.b64 offset, [in_shared], 2; @a0 " +
           arrive + "mbarrier.<test_wait|try_wait>.shared.b64 d0, [in_shared], offset; @a1 " +
           arrive + "mbarrier.<test_wait|try_wait>.parity.shared.b64 d1, [in_shared], 0; " + end,
       "pred pred = pred pred"},
      {start + arrive + "@a0 " + arrive +
           "cp.async.mbarrier.arrive<|.noinc>.shared.b64 [in_shared]; "
           "cp.async.wait_all; nanosleep.u32 2000; mbarrier.test_wait.parity.shared.b64 d0, "
           "[in_shared], 0; " +
           end,
       "pred = pred"},
  };
}

std::vector<Forms> warp_forms() {
  // Each quarter of the warp by itself.
  const std::string quarter = "and.b32 word, thread, 24; shl.b32 word, 255, word; ";
  return {
      {"shfl.sync.<up|down|bfly|idx>.b32 d0|d1, a0, a1, <0|31|0x1800|0x181F|0x1C1F|15>, -1;",
       "b32 pred = b32 small"},
      {"vote.sync.<all|any|uni>.pred d0, <|!>a0, -1;", "pred = pred"},
      {"vote.sync.ballot.b32 d0, <|!>a0, -1;", "b32 = pred"},
      {quarter + "vote.sync.<all|any|uni>.pred d0, a0, word;", "pred = pred"},
      {quarter + "vote.sync.ballot.b32 d0, a0, word;", "b32 = pred"},
      {"match.any.sync.$ d0, a0, -1;", "b32 = $", "b32 b64"},
      {"match.all.sync.$ d0|d1, a1, -1;", "b32 pred = $ $", "b32 b64"},
      {"redux.sync.<add|min|max>.$ d0, a0, -1;", "$ = $", "s32 u32"},
      {quarter + "redux.sync.<and|or|xor>.b32 d0, a0, word;", "b32 = b32"},
      {"bar.warp.sync -1; activemask.b32 d0;", "b32 = pred"},
      {"$.red.popc.u32 d0, 1, <|128, >a0;", "u32 = pred", "bar bar.cta barrier barrier.cta"},
      {"$.red.<and|or>.pred d0, 0, <|!>a0;", "pred = pred", "bar barrier"},
      {"st.shared.b32 [in_shared], a0; $ 2<|, 128>; ld.shared.b32 d0, [shared_bytes+2032];",
       "b32 = b32", "bar.sync bar.cta.sync barrier.sync barrier.sync.aligned"},
      {"and.b32 word, a0, 3; mov.b32 d0, a0; table: .branchtargets one, two, one, three; brx.idx "
       "word, table; one: add.s32 d0, d0, 1; two: add.s32 d0, d0, 20; three: not.b32 d0, d0;",
       "b32 = b32"},
  };
}

}  // namespace overlab::ptx::test
