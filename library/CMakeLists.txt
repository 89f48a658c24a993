# The C libraries. Only the target `library` builds them, and only that component installs them.
include(CMakePackageConfigHelpers)
include(StackDepths.cmake)

# The instruction sets that a library chooses from, in the order of cpu.h. SLH-DSA and X25519 have
# their own, in the order of their exports.cpp.
if(PQBATCH_ARCHITECTURE STREQUAL "x86_64")
  set(tiers portable avx2 avx512)
  set(slhdsa_sets ${tiers} shani)
  set(x25519_sets ${tiers} ifma)
elseif(PQBATCH_ARCHITECTURE STREQUAL "aarch64")
  set(tiers neon neon-sha3)
  set(slhdsa_sets neon neon-sha2 neon-sha3)
  set(x25519_sets portable)
elseif(PQBATCH_LIBRARY_ONLY)
  message(FATAL_ERROR "The library is for x86-64 and aarch64")
else()
  return()
endif()

# SCHEME_kernels are the object libraries of a scheme. Configured alone, the libraries bring them in.
foreach(scheme mldsa mlkem saber slhdsa x25519)
  if(NOT ${scheme}_sets)
    set(${scheme}_sets ${tiers})
  endif()
  list(TRANSFORM ${scheme}_sets REPLACE ".+" "${scheme}-\\0-kernels" OUTPUT_VARIABLE ${scheme}_kernels)
  if(NOT TARGET ${scheme}-portable)
    add_subdirectory(${PROJECT_SOURCE_DIR}/schemes/${scheme} ${scheme}-kernels EXCLUDE_FROM_ALL)
  endif()
endforeach()

set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "The libraries' folder, relative to the prefix")
if(IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
  message(FATAL_ERROR "CMAKE_INSTALL_LIBDIR must be relative to the prefix")
endif()
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/pqbatch)
set(on_request COMPONENT library EXCLUDE_FROM_ALL)
file(RELATIVE_PATH pkgconfig_to_prefix /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
string(REGEX REPLACE "/$" "" pkgconfig_to_prefix ${pkgconfig_to_prefix})

file(STRINGS ${PROJECT_SOURCE_DIR}/pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
# The soname's number, which changes only when the interface breaks.
set(abi 0)

# Nothing here throws, and cleanups for exceptions would need libstdc++.
add_compile_options(-fno-exceptions)
include_directories(${PROJECT_SOURCE_DIR} signature/include)
add_library(library-common OBJECT EXCLUDE_FROM_ALL coins.cpp cpu.cpp stack.cpp)
add_library(library-signature OBJECT EXCLUDE_FROM_ALL signature/messages.cpp)
add_library(library-saber-common OBJECT EXCLUDE_FROM_ALL saber/dispatch.cpp saber/operations.cpp)

# The other tiers borrow one of these; see saber/generators.h.
set(generator_sets ${tiers})
list(REMOVE_ITEM generator_sets avx512 neon-sha3)
pqbatch_add_kernels(generators library-generator SETS ${generator_sets} SOURCES saber/generator.cpp)
set_target_properties(${generators} PROPERTIES EXCLUDE_FROM_ALL ON)
set(saber_common library-saber-common ${generators})

add_custom_target(library)

# From the scheme's folder here, its kernels, and any further object libraries.
function(pqbatch_add_library name scheme description)
  string(TOUPPER PQBATCH_USE_${name} macro)
  add_library(library-${name} OBJECT EXCLUDE_FROM_ALL ${scheme}/exports.cpp)
  target_compile_definitions(library-${name} PRIVATE ${macro})

  set(objects library-${name} library-common ${ARGN} library-${scheme}-stack ${${scheme}_kernels})
  list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>")

  set(headers include/pqbatch_${scheme})
  install(DIRECTORY ${scheme}/include/ DESTINATION ${headers} ${on_request})

  set(shared pqbatch_${name})
  set(static pqbatch_${name}_static)
  add_library(${shared} SHARED EXCLUDE_FROM_ALL ${objects})
  add_library(${static} STATIC EXCLUDE_FROM_ALL ${objects})
  add_dependencies(library ${shared} ${static})
  set_target_properties(${shared} ${static} PROPERTIES
                        OUTPUT_NAME pqbatch_${name} INTERFACE_COMPILE_DEFINITIONS ${macro})
  set_target_properties(${static} PROPERTIES EXPORT_NAME ${name}_static)

  # Lazy binding would save registers, and the secrets in them, on the stack.
  set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/${scheme}/exports.map)
  target_link_options(${shared} PRIVATE LINKER:--version-script=${version_script},--as-needed
                      LINKER:-z,now,-z,relro,-z,noexecstack)
  set_target_properties(${shared} PROPERTIES EXPORT_NAME ${name} VERSION ${version} SOVERSION ${abi}
                                             LINK_DEPENDS ${version_script})

  install(TARGETS ${shared} ${static} EXPORT pqbatch DESTINATION ${CMAKE_INSTALL_LIBDIR}
          ${on_request} INCLUDES DESTINATION ${headers})
  configure_file(library.pc.in pqbatch_${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pqbatch_${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${on_request})
endfunction()

pqbatch_add_library(mlkem mlkem "Batched ML-KEM key encapsulation")
pqbatch_add_library(saber saber "Batched Saber key encapsulation" ${saber_common})
pqbatch_add_library(saber_gost saber "Batched Saber key encapsulation with Streebog and Kuznyechik"
                    ${saber_common})
pqbatch_add_library(x25519 x25519 "Batched X25519MLKEM768 and X25519 key exchange" ${mlkem_kernels})

pqbatch_add_stack_depths(mlkem KERNELS ${mlkem_kernels} OTHERS library-common library-mlkem)
pqbatch_add_stack_depths(x25519 KERNELS ${mlkem_kernels} ${x25519_kernels}
                         OTHERS library-common library-x25519)
# Keygen, encaps and decaps of rank 3 and of the GOST variant; see saber/operations.cpp.
pqbatch_add_stack_depths(saber KERNELS ${saber_kernels} OTHERS library-common ${saber_common}
                         SLOTS 3+4+5+9+10+11)

# Signing takes several times the stack of the rest, so each of a table's kernels has its own bound.
function(pqbatch_add_signature_library scheme kernels_in_table description)
  pqbatch_add_library(${scheme} ${scheme} "${description}" library-signature)
  install(DIRECTORY signature/include/ DESTINATION include/pqbatch_${scheme} ${on_request})
  math(EXPR last "${kernels_in_table} - 1")
  foreach(slot RANGE ${last})
    list(APPEND slots ${slot})
  endforeach()
  pqbatch_add_stack_depths(${scheme} KERNELS ${${scheme}_kernels} SLOTS ${slots}
                           OTHERS library-common library-signature library-${scheme})
endfunction()

pqbatch_add_signature_library(mldsa 3 "Batched ML-DSA signatures")
pqbatch_add_signature_library(slhdsa 18 "Batched SLH-DSA signatures")

install(EXPORT pqbatch NAMESPACE pqbatch:: FILE pqbatchTargets.cmake DESTINATION ${package}
        ${on_request})
write_basic_package_version_file(pqbatchConfigVersion.cmake VERSION ${version}
                                 COMPATIBILITY SameMajorVersion)
install(FILES pqbatchConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/pqbatchConfigVersion.cmake
        DESTINATION ${package} ${on_request})
