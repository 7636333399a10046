// oclif looks for the commands here.
exports.COMMANDS = require('./load.js')('muster').COMMANDS
