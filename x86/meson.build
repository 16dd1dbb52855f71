runtime_sources += files('context.c', 'detour.c', 'fiber.S', 'gate.S', 'kernel_call.S', 'site.c',
  'string.S', 'tsc.c', 'user_memory.c', 'xstate.c')
runtime_deps += cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h')
