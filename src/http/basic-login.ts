/** The value of an Authorization header. */
export const basicLogin = ({ user, password = '' }: { user: string; password?: string | undefined }): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`
