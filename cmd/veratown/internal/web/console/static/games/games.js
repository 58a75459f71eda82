export function startGames() {}
