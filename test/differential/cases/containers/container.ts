export { DOCKER_HOST as host } from '../../../support/hosts/docker.ts'
