export function startBuild() {}
