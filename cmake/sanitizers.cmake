# Opt-in sanitizers, for a build folder of their own: -DOVERLAB_SANITIZE=address or =thread.
set(OVERLAB_SANITIZE "" CACHE STRING "address (with undefined behaviour), thread, or empty")
set_property(CACHE OVERLAB_SANITIZE PROPERTY STRINGS "" address thread)

if(OVERLAB_SANITIZE STREQUAL address)
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=undefined)
elseif(OVERLAB_SANITIZE STREQUAL thread)
  set(sanitizer_flags -fsanitize=thread)
elseif(OVERLAB_SANITIZE)
  message(FATAL_ERROR "OVERLAB_SANITIZE is '${OVERLAB_SANITIZE}'; it must be address or thread")
endif()

if(OVERLAB_SANITIZE)
  # Instrumented code gives GCC's flow warnings false alarms, so they are not errors here.
  add_compile_options(${sanitizer_flags} -g1 -fno-omit-frame-pointer -Wno-error)
  add_link_options(${sanitizer_flags})
endif()
