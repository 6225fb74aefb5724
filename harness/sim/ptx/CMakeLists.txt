overlab_module(ptx USES overlab::base compression::lz4 compression::zstd)
file(GLOB parts CONFIGURE_DEPENDS decode/*.cpp instructions/*.cpp read/*.cpp run/*.cpp)
target_sources(overlab_ptx PRIVATE ${parts})

# A register's bytes are read as any type, and only PTX says what is fused. Nothing reads errno or
# the exception flags, and loops over lanes vectorise only if the compiler knows that.
target_compile_options(overlab_ptx PRIVATE
  -fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-trapping-math
  -fvisibility-inlines-hidden -fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  target_compile_options(overlab_ptx PRIVATE -Wno-pass-failed) # a loop that stays scalar is no error
endif()
