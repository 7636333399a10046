#!/usr/bin/env node
require('./load.js')('muster').main(process.argv.slice(2))
