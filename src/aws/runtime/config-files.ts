// The SDK's reader of ~/.aws. Named one by one, so the rest is not bundled.
export { getProfileName, parseKnownFiles } from '@smithy/core/config'
