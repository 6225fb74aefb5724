// Memory and copies. Linked against the simulator and against CUDA itself.
#include "sim/runtime/answers/fixture.h"

namespace overlab::test {
namespace {

using Answers = OnDevice;

TEST_F(Answers, MemoryIsFreedByTheCallThatMatches) {
  EXPECT_EQ(cudaFree(pinned), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(pageable.data()), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(device + 1), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFreeHost(device), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFreeHost(pageable.data()), cudaErrorInvalidValue);
  EXPECT_EQ(cudaHostUnregister(pinned), cudaErrorInvalidValue);
  EXPECT_EQ(cudaHostUnregister(pageable.data()), cudaErrorHostMemoryNotRegistered);
  EXPECT_EQ(cudaHostRegister(pinned, bytes, 0), cudaErrorInvalidValue);
  EXPECT_EQ(cudaHostRegister(pageable.data(), 0, 0), cudaErrorInvalidValue);
  EXPECT_OK(cudaHostRegister(pageable.data(), bytes, 0));
  EXPECT_EQ(cudaHostRegister(pageable.data() + 1, 4, 0), cudaErrorHostMemoryAlreadyRegistered);
  EXPECT_EQ(cudaFreeHost(pageable.data()), cudaErrorInvalidValue);
  EXPECT_EQ(cudaHostUnregister(pageable.data() + 1), cudaErrorInvalidValue);
  EXPECT_OK(cudaHostUnregister(pageable.data()));
  EXPECT_OK(cudaFree(nullptr));
  EXPECT_OK(cudaFreeHost(nullptr));
  EXPECT_OK(cudaFree(device));
  EXPECT_EQ(cudaFree(device), cudaErrorInvalidValue);
  EXPECT_EQ(allocate(cudaMalloc, 0), nullptr);
  EXPECT_EQ(allocate(cudaMallocHost, 0), nullptr);
  void* huge = nullptr;
  EXPECT_EQ(cudaMalloc(&huge, std::size_t{1} << 50), cudaErrorMemoryAllocation);
}

TEST_F(Answers, NeighboursMayBeRegisteredButNotCopiedAsOne) {
  EXPECT_OK(cudaHostRegister(pageable.data(), bytes / 2, 0));
  EXPECT_EQ(cudaMemcpy(device, pageable.data(), bytes, cudaMemcpyHostToDevice),
            cudaErrorInvalidValue);
  EXPECT_OK(cudaHostRegister(pageable.data() + n / 2, bytes / 2, 0));
  EXPECT_EQ(cudaMemcpy(device, pageable.data(), bytes, cudaMemcpyHostToDevice),
            cudaErrorInvalidValue);
}

TEST_F(Answers, CopiesStayInsideTheirAllocations) {
  EXPECT_EQ(cudaMemcpy(device + 1, pinned, bytes, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(device, pinned + 1, bytes, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyAsync(pinned, device + 1, bytes, cudaMemcpyDefault), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(device, pinned, -4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(nullptr, pinned, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  EXPECT_EQ(cudaMemcpy(device, pinned, 4, static_cast<cudaMemcpyKind>(7)),
            cudaErrorInvalidMemcpyDirection);
  EXPECT_EQ(cudaMemset(device, 0, bytes + 1), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemset(pageable.data(), 0, 4), cudaErrorInvalidValue);
  EXPECT_OK(cudaMemset(pinned, 0, 4));
  EXPECT_EQ(cudaMemcpy2D(device, 8, pinned, 16, 12, 2, cudaMemcpyHostToDevice),
            cudaErrorInvalidPitchValue);
  EXPECT_EQ(cudaMemcpy2D(device, 8, pinned, 16, 12, 1, cudaMemcpyHostToDevice),
            cudaErrorInvalidValue);
}

TEST_F(Answers, ADirectionMustFitThePointers) {
  // For each direction: to device, pinned and pageable memory, each from the same three.
  const auto accepted = [&](cudaMemcpyKind kind, bool async) {
    std::string marks;
    for (unsigned* to : {device, pinned, pageable.data()}) {
      for (const unsigned* from : {device, pinned, pageable.data()}) {
        const cudaError_t error = async ? cudaMemcpyAsync(to, from + 8, 4, kind, stream)
                                        : cudaMemcpy(to, from + 8, 4, kind);
        marks += error == cudaSuccess ? 'y' : error == cudaErrorInvalidValue ? '-' : '?';
      }
    }
    return marks;
  };
  for (const bool async : {false, true}) {
    EXPECT_EQ(accepted(cudaMemcpyDefault, async), "yyyyyyyyy");
    EXPECT_EQ(accepted(cudaMemcpyHostToDevice, async), "yyyyyy---");
    EXPECT_EQ(accepted(cudaMemcpyDeviceToHost, async), "yy-yy-yy-");
    EXPECT_EQ(accepted(cudaMemcpyDeviceToDevice, async), "yy-yy----");
    EXPECT_EQ(accepted(cudaMemcpyHostToHost, async), "yyyyyyyyy");
  }
}

TEST_F(Answers, APageableSourceIsConsumedOnReturn) {
  keep_busy(stream);
  EXPECT_OK(cudaMemcpyAsync(device, pageable.data(), bytes, cudaMemcpyHostToDevice, stream));
  pageable.assign(n, 0);
  EXPECT_OK(cudaMemcpyAsync(pageable.data(), device, bytes, cudaMemcpyDeviceToHost, stream));
  EXPECT_EQ(pageable[7], 7);
}

TEST_F(Answers, RowsAndSymbolsAreCopied) {
  EXPECT_OK(cudaMemset(device, 0, bytes));
  EXPECT_OK(cudaMemcpy2D(device, 16, pinned, 32, 8, 3, cudaMemcpyHostToDevice));
  EXPECT_OK(cudaMemset2D(device + 3, 16, 0xff, 4, 2));
  EXPECT_OK(cudaMemcpyToSymbol(table_symbol(), device, 40, 4, cudaMemcpyDeviceToDevice));
  pageable.resize(10);
  EXPECT_OK(cudaMemcpyFromSymbol(pageable.data(), table_symbol(), 40, 4));
  EXPECT_EQ(pageable, (std::vector<unsigned>{0, 1, 0, ~0u, 8, 9, 0, ~0u, 16, 17}));

  void* table = nullptr;
  EXPECT_OK(cudaGetSymbolAddress(&table, table_symbol()));
  launch_mix({static_cast<unsigned*>(table) + 5, pinned, 1, 2}, stream);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(pinned[0], 26);
  EXPECT_EQ(cudaMemcpyToSymbol(table_symbol(), pinned, 4, table_size * 4), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpyToSymbol(pinned, pinned, 4), cudaErrorInvalidSymbol);
}

TEST_F(Answers, PointersTellTheirKind) {
  void* managed = nullptr;
  EXPECT_OK(cudaMallocManaged(&managed, bytes));
  const auto type_of = [](const void* pointer) {
    cudaPointerAttributes attributes{};
    EXPECT_OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
  };
  EXPECT_EQ(type_of(device + 5), cudaMemoryTypeDevice);
  EXPECT_EQ(type_of(pinned), cudaMemoryTypeHost);
  EXPECT_EQ(type_of(managed), cudaMemoryTypeManaged);
  EXPECT_EQ(type_of(pageable.data()), cudaMemoryTypeUnregistered);
  void* mapped = nullptr;
  EXPECT_EQ(cudaHostGetDevicePointer(&mapped, pageable.data(), 0), cudaErrorInvalidValue);
  EXPECT_OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  launch_mix({static_cast<unsigned*>(mapped), static_cast<unsigned*>(managed), n, 5}, stream);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(static_cast<unsigned*>(managed)[10], 35);
}

TEST_F(Answers, BlockingCallsOnManagedMemoryWait) {
  void* managed = nullptr;
  EXPECT_OK(cudaMallocManaged(&managed, bytes));
  keep_busy(nullptr);
  EXPECT_OK(cudaMemset(managed, 0, bytes));
  EXPECT_OK(cudaStreamQuery(nullptr));
  keep_busy(nullptr);
  EXPECT_OK(cudaMemcpy(managed, device, bytes, cudaMemcpyDefault));
  EXPECT_OK(cudaStreamQuery(nullptr));
}

TEST_F(Answers, PoolsAllocateInStreamOrder) {
  cudaMemPool_t pool = nullptr;
  std::uint64_t figure = ~std::uint64_t{0};
  EXPECT_OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  EXPECT_OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &figure));
  const unsigned* const plain = device;
  for (int round = 0; round < 2; ++round) {
    EXPECT_OK(cudaMallocAsync(reinterpret_cast<void**>(&device), bytes, stream));
    submit_chain(stream);
    EXPECT_OK(cudaFreeAsync(device, stream));
  }
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(pinned[1], 13);
  EXPECT_OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &figure));
  EXPECT_EQ(figure, 0);
  EXPECT_EQ(cudaMemPoolDestroy(pool), cudaErrorInvalidValue);
  EXPECT_OK(cudaFreeAsync(const_cast<unsigned*>(plain), stream));
  EXPECT_EQ(cudaFreeAsync(pinned, stream), cudaErrorInvalidValue);
}

TEST_F(Answers, ThePoolsFiguresCannotBeSet) {
  cudaMemPoolProps properties{.allocType = cudaMemAllocationTypePinned,
                              .location = {cudaMemLocationTypeDevice, 99}};
  cudaMemPool_t pool = nullptr;
  EXPECT_INVALID(cudaMemPoolCreate(&pool, &properties));
  properties.location.id = 0;
  EXPECT_OK(cudaMemPoolCreate(&pool, &properties));
  void* pointer = nullptr;
  EXPECT_OK(cudaMallocFromPoolAsync(&pointer, 1000, pool, stream));
  std::uint64_t figure = 5;
  EXPECT_INVALID(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &figure));
  figure = 0;
  EXPECT_OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &figure));
  EXPECT_OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &figure));
  EXPECT_EQ(figure, 1000);
  cudaMemAccessDesc access{properties.location};
  EXPECT_EQ(cudaMemPoolSetAccess(pool, &access, 1), cudaErrorInvalidDevice);
  EXPECT_OK(cudaMemPoolGetAccess(&access.flags, pool, &access.location));
  EXPECT_EQ(access.flags, cudaMemAccessFlagsProtReadWrite);
#if CUDART_VERSION >= 13000
  cudaMemPool_t found = nullptr;
  EXPECT_OK(cudaMemSetMemPool(&properties.location, properties.allocType, pool));
  EXPECT_OK(cudaMemGetMemPool(&found, &properties.location, properties.allocType));
  EXPECT_EQ(found, pool);
  EXPECT_OK(cudaMemGetDefaultMemPool(&found, &properties.location, properties.allocType));
  EXPECT_NE(found, pool);
  EXPECT_OK(cudaDeviceSetMemPool(0, found));
#endif
  EXPECT_OK(cudaFreeAsync(pointer, stream));
  EXPECT_OK(cudaMemPoolDestroy(pool));
}

TEST_F(Answers, ReadOnlyMemoryIsOnlyRead) {
  int supported = 0;
  EXPECT_OK(cudaDeviceGetAttribute(&supported, cudaDevAttrHostRegisterReadOnlySupported, 0));
  if (supported == 0) GTEST_SKIP() << "this GPU cannot register memory as read-only";
  in_own_process([&] {
    unsigned* const host = pageable.data();
    EXPECT_OK(cudaHostRegister(host, bytes, cudaHostRegisterReadOnly));
    EXPECT_OK(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
    EXPECT_INVALID(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream));
    EXPECT_INVALID(cudaMemcpy(host, pinned, bytes, cudaMemcpyHostToHost));
    EXPECT_INVALID(cudaMemset(host, 0, 4));
    launch_mix({host, device, n}, stream);
    EXPECT_OK(cudaStreamSynchronize(stream));
    launch_mix({device, host, n}, stream);
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaErrorIllegalAddress);
  });
}

TEST_F(Answers, EdgeCasesOfMemoryCalls) {
  void* pointer = device;
  EXPECT_EQ(cudaMalloc(&pointer, std::size_t{1} << 50), cudaErrorMemoryAllocation);
  EXPECT_EQ(pointer, nullptr);
  EXPECT_INVALID(cudaHostRegister(reinterpret_cast<void*>(4096), bytes, 0));
  EXPECT_INVALID(cudaHostRegister(pageable.data(), bytes, cudaHostRegisterIoMemory));
  unsigned flags = 0;
  EXPECT_OK(cudaHostAlloc(&pointer, 4, cudaHostAllocWriteCombined));
  EXPECT_OK(cudaHostGetFlags(&flags, pointer));
  EXPECT_EQ(flags, cudaHostAllocMapped | cudaHostAllocWriteCombined);

  EXPECT_OK(cudaMemcpy2D(device, 0, pinned, 0, 12, 1, cudaMemcpyHostToDevice));
  EXPECT_OK(cudaMemcpyToSymbol(table_symbol(), pinned, 0, 1000));
  EXPECT_OK(cudaMemcpyPeer(device, 0, device, 99, 0));
  cudaMemcpy3DParms box{.srcPtr = {pinned, 16, 12, 2},
                        .dstPtr = {device, 16, 12, 2},
                        .extent = {12, 2, 1},
                        .kind = cudaMemcpyDefault};
  EXPECT_OK(cudaMemcpy3D(&box));
  for (const cudaPos outside : {cudaPos{8, 0, 0}, cudaPos{0, 1, 0}}) {
    box.dstPos = outside;
    EXPECT_INVALID(cudaMemcpy3D(&box));
  }
}

TEST_F(Answers, HintsAboutManagedMemoryAreChecked) {
  void* managed = nullptr;
  EXPECT_OK(cudaMallocManaged(&managed, bytes));
  EXPECT_OK(cudaStreamAttachMemAsync(stream, managed, 0, cudaMemAttachSingle));
  EXPECT_INVALID(cudaStreamAttachMemAsync(stream, managed, 8, cudaMemAttachSingle));
  EXPECT_INVALID(cudaStreamAttachMemAsync(nullptr, managed, 0, cudaMemAttachSingle));
#if CUDART_VERSION >= 13000
  constexpr cudaMemLocation here{cudaMemLocationTypeDevice, 0};
  constexpr cudaMemLocation nowhere{cudaMemLocationTypeDevice, 99};
  EXPECT_OK(cudaMemPrefetchAsync(managed, bytes, here, 0, stream));
  EXPECT_EQ(cudaMemPrefetchAsync(managed, bytes, nowhere, 0, stream), cudaErrorInvalidDevice);
  EXPECT_INVALID(cudaMemPrefetchAsync(managed, 0, here, 0, stream));
  EXPECT_INVALID(cudaMemPrefetchAsync(managed, bytes, {}, 0, stream));
  EXPECT_OK(cudaMemAdvise(managed, bytes, cudaMemAdviseSetReadMostly, nowhere));
  EXPECT_INVALID(cudaMemAdvise(managed, bytes, cudaMemAdviseSetAccessedBy, nowhere));
#endif
}

}  // namespace
}  // namespace overlab::test
