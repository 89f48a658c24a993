# CUDA plug-ins. With no nvcc they are left out; with PQBATCH_TESTS the same sources are also built
# for the CPU against tests/cuda. nvcc is run as a plain command, on the kernels alone.
option(PQBATCH_CUDA "Build the CUDA plug-ins if there is an nvcc" ON)
find_program(PQBATCH_NVCC nvcc DOC "The CUDA compiler, 11.8 or later")
find_package(Threads REQUIRED)

# If nvcc can be used, sets the global property pqbatch_nvcc_version and adds pqbatch-cuda.
function(pqbatch_probe_nvcc)
  if(NOT PQBATCH_CUDA OR NOT PQBATCH_NVCC OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  execute_process(COMMAND ${PQBATCH_NVCC} --version OUTPUT_VARIABLE banner)
  if(NOT banner MATCHES " V([0-9.]+)" OR CMAKE_MATCH_1 VERSION_LESS 11.8)
    message(WARNING "No CUDA plug-ins: ${PQBATCH_NVCC} is not nvcc 11.8 or later")
    return()
  endif()
  set_property(GLOBAL PROPERTY pqbatch_nvcc_version ${CMAKE_MATCH_1})
  file(REAL_PATH ${PQBATCH_NVCC} nvcc)
  cmake_path(GET nvcc PARENT_PATH bin)
  find_path(headers cuda_runtime.h HINTS ${bin}/../include NO_CACHE REQUIRED)
  # The static runtime loads where there is no driver, so the plug-in can say why it cannot run.
  find_library(runtime libcudart_static.a HINTS ${bin}/../lib64 ${bin}/../lib NO_CACHE REQUIRED)
  add_library(pqbatch-cuda-api INTERFACE)
  target_include_directories(pqbatch-cuda-api SYSTEM INTERFACE ${headers})
  target_link_libraries(pqbatch-cuda-api INTERFACE ${runtime} Threads::Threads ${CMAKE_DL_LIBS} rt)
  pqbatch_add_gpu_plumbing(cuda)
  # clang-tidy sees these sources once, in the shim's build.
  set_target_properties(pqbatch-cuda PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

function(pqbatch_add_gpu_plumbing api)
  set(folder ${PROJECT_SOURCE_DIR}/batching/gpu)
  add_library(pqbatch-${api} STATIC EXCLUDE_FROM_ALL ${folder}/pipeline.cpp ${folder}/runtime.cpp)
  target_include_directories(pqbatch-${api} PUBLIC ${PROJECT_SOURCE_DIR}
                                                   ${PROJECT_SOURCE_DIR}/harness/include)
  target_link_libraries(pqbatch-${api} PUBLIC pqbatch-${api}-api)
endfunction()

pqbatch_probe_nvcc()
if(PQBATCH_TESTS AND NOT CMAKE_CROSSCOMPILING)
  include(${PROJECT_SOURCE_DIR}/tests/cuda/Shim.cmake)
endif()

# pqbatch_add_cuda_plugin(SCHEME HOST files... KERNELS file.cu [VARIANTS macros...])
#
# Builds SCHEME-cuda. KERNELS is compiled once for each variant, a list of macros joined by commas.
function(pqbatch_add_cuda_plugin scheme)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "KERNELS" "HOST;VARIANTS")
  if(NOT ARG_VARIANTS)
    set(ARG_VARIANTS PQBATCH_ONE_VARIANT)
  endif()
  if(PQBATCH_TESTS AND NOT CMAKE_CROSSCOMPILING)
    pqbatch_add_shim_plugins(${scheme} "${ARG_HOST}" ${ARG_KERNELS} "${ARG_VARIANTS}")
  endif()
  get_property(version GLOBAL PROPERTY pqbatch_nvcc_version)
  if(NOT version)
    return()
  endif()

  # The kernels use nothing newer than sm_80, so one PTX serves all three and any later card.
  set(flags -std=c++17 -O3 -arch=compute_80 -code=sm_80,sm_89,sm_90,compute_80)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/cuda)
  foreach(variant IN LISTS ARG_VARIANTS)
    string(MAKE_C_IDENTIFIER ${variant} tag)
    set(object ${PROJECT_BINARY_DIR}/cuda/${scheme}-${tag}.o)
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${PQBATCH_NVCC} ${flags} -ccbin ${CMAKE_CXX_COMPILER} -D${variant}
              -Xptxas=--warn-on-spills -Xcompiler=-fPIC,-fvisibility=hidden
              -I${PROJECT_SOURCE_DIR} -MD -MF ${object}.d -o ${object}
              -c ${CMAKE_CURRENT_SOURCE_DIR}/${ARG_KERNELS}
      DEPENDS ${ARG_KERNELS}
      DEPFILE ${object}.d
      VERBATIM)
    list(APPEND objects ${object})
  endforeach()

  list(JOIN flags " " flags)
  pqbatch_add_module(${scheme}-cuda ${ARG_HOST} ${objects})
  target_link_libraries(${scheme}-cuda PRIVATE pqbatch-cuda)
  set_target_properties(${scheme}-cuda PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_definitions(${scheme}-cuda PRIVATE "PQBATCH_COMPILER=\"nvcc ${version}\""
                                                    "PQBATCH_FLAGS=\"${flags}\"")
  install(TARGETS ${scheme}-cuda LIBRARY DESTINATION ${PQBATCH_NATIVE_DIR}/plugins)
endfunction()
