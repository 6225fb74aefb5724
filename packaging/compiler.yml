# What the package is compiled with, and the libraries that it carries.
channels: [conda-forge, nodefaults]
dependencies:
  # The package uses the machine's own C and C++ libraries. These two ask for no more than Ubuntu
  # 22.04 has, and packaging/bundle.cmake fails if anything does.
  - sysroot_linux-64=2.34
  - gxx=12
  - ccache
  - cmake>=3.22
  - ninja
  - patchelf
  - cli11
  - cmark-gfm
  - elfutils
  - fmt=11
  - libarchive=*=lgpl*
  - libutf8proc
  - lz4-c
  - nettle=3
  - rapidjson
  - yaml-cpp=0.8
  - zlib
  - zstd
  # Other builds of these two load ICU, which is larger than all the rest.
  - libsqlite=3.53.3=h0c1763c_0
  - libxml2-16=2.15.3=hf2a90c1_0
