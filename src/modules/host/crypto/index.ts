import type { Module } from '../../sdk/module.ts'
import { opensshKeypair } from './openssh-keypair.ts'
import { opensslCsr } from './openssl-csr.ts'
import { opensslDhparam } from './openssl-dhparam.ts'
import { opensslPkcs12 } from './openssl-pkcs12.ts'
import { opensslPrivatekey } from './openssl-privatekey.ts'
import { opensslPrivatekeyInfo } from './openssl-privatekey-info.ts'
import { opensslPublickey } from './openssl-publickey.ts'
import { x509Certificate } from './x509-certificate.ts'
import { x509CertificateInfo } from './x509-certificate-info.ts'

export const cryptoModules: readonly Module[] = [
  opensshKeypair,
  opensslCsr,
  opensslDhparam,
  opensslPkcs12,
  opensslPrivatekey,
  opensslPrivatekeyInfo,
  opensslPublickey,
  x509Certificate,
  x509CertificateInfo,
]
