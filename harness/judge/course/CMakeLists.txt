overlab_module(course USES overlab::judge yaml-cpp::yaml-cpp)

# The names of the CUDA runtime's functions, which a rubric may count the calls of.
file(READ ${CUPTI_INCLUDE_DIR}/cupti_runtime_cbid.h callback_ids)
string(REGEX MATCHALL "cuda[A-Z][A-Za-z0-9]*" runtime_functions "${callback_ids}")
list(REMOVE_DUPLICATES runtime_functions)
list(JOIN runtime_functions " " runtime_functions)
target_compile_definitions(overlab_course PRIVATE
                           "OVERLAB_RUNTIME_FUNCTIONS=\"${runtime_functions}\"")
