// veratownMap returns the game's tiles and objects as package grid reads them.
//
// The game decides entry by callbacks. Each is run apart from the game, against
// every kind of walker, and becomes the rule that gives the same answers. One
// that looks at anything else, or fits no rule, becomes "never".
function veratownMap(unsupported) {
	const keys = {HasKeyBronze: "bronze", HasKeySilver: "silver", HasKeyGold: "gold"};
	const headings = ["west", "east", "south", "north"];
	const spellings = [["L", "R", "D", "U"], ["West", "East", "South", "North"]];

	const only = known => new Proxy(known, {
		has: () => true,
		get(target, name) {
			if (typeof name === "symbol" || Object.hasOwn(target, name)) return target[name];
			throw new Error(`it depends on ${name}`);
		},
	});

	// detach returns callback as a function of a walker, cut off from every global.
	function detach(callback) {
		const compile = source => new Function("scope", `with (scope) { return (${source}); }`);
		let bind;
		try {
			bind = compile(callback);
		} catch (notAnExpression) {
			const method = compile(`{${callback}}`);
			bind = scope => Object.values(method(scope))[0];
		}
		return w => bind(only({
			ChatRoomPlayerIsAdmin: () => w.admin,
			Player: only({
				Title: w.title,
				HasEffect: effect => effect === w.effect,
				CanInteract: () => w.effect !== "Block",
				MapData: only({PrivateState: only(w.keys)}),
			}),
		})).call(only({}), w.direction);
	}

	function walkers(titles, directions) {
		const all = [];
		for (const admin of [false, true]) for (const title of titles) for (const direction of directions) {
			for (let held = 0; held < 8; held++) {
				all.push({admin, title, direction, keys: Object.fromEntries(Object.keys(keys).map((k, i) => [k, !!(held >> i & 1)]))});
			}
		}
		return all;
	}

	function entry(callback) {
		const canEnter = detach(callback);
		const literals = [...String(callback).matchAll(/["'`](\w+)["'`]/g)].map(m => m[1]);
		const spelling = spellings.find(s => s.some(d => literals.includes(d)));
		if (callback.length > 0 && !spelling) throw new Error("it depends on a direction that we can't spell");
		const directions = spelling ?? spellings[0];
		const everyone = walkers([undefined, ...literals], directions);
		const open = directions.filter(d => everyone.some(w => w.direction === d && canEnter(w)));
		const fit = [
			[{entry: "never"}, () => false],
			[{entry: "always"}, () => true],
			[{entry: "admin"}, w => w.admin],
			[{entry: "direction", moving: open.map(d => headings[directions.indexOf(d)]).join()}, w => open.includes(w.direction)],
			...Object.keys(keys).map(k => [{entry: "key", key: keys[k]}, w => w.keys[k]]),
			...literals.map(title => [{entry: "title", title}, w => w.title === title]),
		].find(([, rule]) => everyone.every(w => rule(w) === !!canEnter(w)));
		if (!fit) throw new Error("its entry fits none of our rules");
		const denied = ["Block", ...literals].filter(effect => everyone.some(w => canEnter(w) && !canEnter({...w, effect})));
		return {...fit[0], denied_by: denied.length ? [...new Set(denied)] : undefined};
	}

	function grants(callback) {
		const [walker] = walkers([undefined], [""]);
		detach(callback)(walker);
		const granted = Object.keys(walker.keys).filter(k => walker.keys[k]);
		if (!granted.length || !granted.every(k => keys[k])) throw new Error("we can't tell what entering it does");
		return {grants: granted.map(k => keys[k]).join()};
	}

	const row = what => def => {
		const kind = {id: def.ID, type: def.Type, style: def.Style, spawn: def.Style === "EntryFlag" || undefined, exit: def.Exit || undefined};
		try {
			return {...kind, ...(def.CanEnter && entry(def.CanEnter)), ...(def.OnEnter && grants(def.OnEnter))};
		} catch (problem) {
			unsupported.push(`${what} ${def.ID} (${def.Style}): ${problem.message}`);
			return {...kind, entry: "never"};
		}
	};
	return {tiles: ChatRoomMapViewTileList.map(row("tile")), objects: ChatRoomMapViewObjectList.map(row("object"))};
}
