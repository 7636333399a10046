import type { Module } from '../../sdk/module.ts'
import { dockerCompose } from './docker-compose.ts'
import { dockerContainer } from './docker-container.ts'
import { dockerImage } from './docker-image.ts'
import { dockerLogin } from './docker-login.ts'
import { dockerNetwork } from './docker-network.ts'
import { dockerVolume } from './docker-volume.ts'

export const containerModules: readonly Module[] = [
  dockerCompose,
  dockerContainer,
  dockerImage,
  dockerLogin,
  dockerNetwork,
  dockerVolume,
].map((module) => ({ ...module, defaultsGroup: 'docker' }))
