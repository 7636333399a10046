/** A refusal in AWS's terms. */
export class ApiError extends Error {
  readonly code: string
  readonly status: number

  constructor(code: string, message: string, status = 400) {
    super(message)
    this.code = code
    this.status = status
  }
}

/** Refuses the parameters that AWS has and the sandbox does not, so that none is ignored. */
export function refuseUnsupported(code: string, parameters: object): void {
  const [name] = Object.keys(parameters)
  if (name) throw new ApiError(code, `The sandbox does not support the parameter ${name}. Leave it out.`)
}
