// oclif looks for the commands and their help here.
const { COMMANDS, GroupedHelp } = require('./load.js')('muster')
exports.COMMANDS = COMMANDS
exports.Help = GroupedHelp
