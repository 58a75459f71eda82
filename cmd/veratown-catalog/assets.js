// veratownAssets loads the game's assets and returns them as package appearance
// reads them. The raw definitions won't do: assets inherit from one another,
// and the game derives prerequisites from poses.
function veratownAssets(unsupported) {
	const family = "Female3DCG";
	AssetLoadDescription = () => {};
	Pose = PoseFemale3DCG;
	for (const pose of Pose) PoseRecord[pose.Name] = pose;
	AssetLoad(AssetFemale3DCG, family, AssetFemale3DCGExtended);

	const list = v => v == null ? undefined : [].concat(v);
	const filled = v => v?.length ? v : undefined;
	const rules = (from, keep) => ({
		effects: keep(from.Effect), blocks: keep(from.Block), exposes: keep(from.Expose),
		attrs: keep(from.Attribute), setPose: keep(from.SetPose), allowPose: keep(from.AllowActivePose),
	});

	const option = (asset, key) => (o, index) => ({
		name: o.Name,
		needs: filled(list(o.Prerequisite)),
		difficulty: (o.Property?.Difficulty ?? o.Difficulty) || undefined,
		lockable: (asset.AllowLockType ? asset.AllowLockType[key]?.has(index) : asset.AllowLock) || undefined,
		fixedWhenLocked: o.ChangeWhenLocked === false || undefined,
		...rules(o.Property ?? {}, list),
	});

	function variant(asset) {
		const key = asset.Group.Name + asset.Name;
		const data = {
			typed: TypedItemDataLookup, modular: ModularItemDataLookup, vibrating: VibratorModeDataLookup, text: TextItemDataLookup,
		}[asset.Archetype]?.[key];
		if (!data) return undefined;
		const v = {kind: asset.Archetype, scripted: Object.values(data.scriptHooks ?? {}).some(Boolean) || undefined};
		if (data.modules) {
			v.keys = data.modules.map(m => ({key: m.Key, name: m.Name, options: m.Options.map(option(asset, m.Key))}));
		} else if (data.options) {
			v.keys = [{key: data.name, options: data.options.map(option(asset, data.name))}];
		} else {
			v.textMax = data.maxLength;
		}
		return v;
	}

	function row(a) {
		const flags = {
			lockable: a.AllowLock, lock: a.IsLock, restraint: a.IsRestraint, cosplay: a.BodyCosplay,
			ownerOnly: a.OwnerOnly, loverOnly: a.LoverOnly, familyOnly: a.FamilyOnly, removableByAnyone: a.AllowRemoveExclusive,
			goneAtLogin: a.RemoveAtLogin, disabled: a.Enable === false, unwearable: a.Wear === false,
		};
		const r = {
			group: a.Group.Name,
			name: a.Name,
			flags: filled(Object.keys(flags).filter(f => flags[f])),
			difficulty: a.Difficulty || undefined,
			colorSlots: a.ColorableLayerCount || undefined,
			needs: filled(list(a.Prerequisite)),
			...rules(a, v => filled(list(v))),
			categories: filled(a.Category),
			alsoRemoves: filled(a.RemoveItemOnRemove?.map(d => ({group: d.Group, name: d.Name || undefined, types: d.TypeRecord ?? undefined}))),
			variant: variant(a),
		};
		if (a.Archetype && !r.variant) {
			r.unsupported = "only a script of the game can set it up";
			unsupported.push(`asset ${r.group}/${r.name}: ${r.unsupported}`);
		}
		return r;
	}

	const kind = g => g.Category === "Item" ? "item" : g.Category !== "Appearance" ? "script" : g.Clothing ? "clothing" : "body";
	return {
		groups: AssetGroup.map(g => ({name: g.Name, kind: kind(g), required: g.AllowNone === false || undefined, cosplay: g.BodyCosplay || undefined})),
		poses: Pose.map(p => ({name: p.Name, category: p.Category})),
		assets: Asset.map(row),
	};
}
