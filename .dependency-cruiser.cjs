// Imports point down this list.
const layers = [
  'cli',
  'install',
  'stack',
  'engine',
  'check',
  'plugins',
  'modules',
  'playbook',
  'inventory',
  'aws',
  'connection',
  'jinja',
]
const base = ['config', 'words', 'yaml', 'vault', 'secrets', 'python', 'computing', 'http', 'core']
const order = [...layers, ...base]

const upwards = order.slice(1).map((layer, index) => ({
  name: `${layer}-imports-only-lower-layers`,
  severity: 'error',
  from: { path: `^src/${layer}/` },
  to: { path: `^(commands/|src/(${[...order.slice(0, index + 1), 'report', 'sandbox'].join('|')})/)` },
}))

const apart = ['report', 'sandbox'].map((folder) => ({
  name: `${folder}-sees-only-the-base`,
  severity: 'error',
  from: { path: `^src/${folder}/` },
  to: { path: '^(src|commands)/', pathNot: `^src/(${[folder, ...base].join('|')})/` },
}))

// The only files that may import each other in a circle, since what they describe is itself recursive.
const recursions = {
  'a template includes templates, and reads variables that are templates':
    'jinja/(compile/.*|render|resolve|old-forms/conditions|runtime/(globals|call-lookup|variables))',
  "a text's format method reads attributes, which may be methods": 'jinja/(methods/(index|text|format)|runtime/access)',
  'steps hold roles and includes, which hold steps': 'playbook/(steps|role|includes)',
  'running a step may run a role, an include or the handlers': 'engine/plays/(steps|roles|includes|meta|handlers)',
  "a host's variables include every host's variables":
    'engine/variables/(scope|magic-variables|surroundings|host-queries|vars-files)',
}
const recursive = Object.values(recursions).map((files) => `^src/${files}\\.ts$`)

const noCycles = {
  name: 'no-cycles-but-real-recursion',
  severity: 'error',
  from: { pathNot: recursive },
  to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
}

module.exports = {
  forbidden: [
    ...upwards,
    ...apart,
    noCycles,
    { name: 'resolvable', severity: 'error', from: {}, to: { couldNotResolve: true } },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
}
