var Asset = [], AssetGroup = [], Pose, PoseRecord = {}, AssetLoadDescription;
const PoseFemale3DCG = [{Name: "Kneel", Category: "BodyLower"}];
const AssetFemale3DCG = {
	Hat: [{Name: "Fez", ColorableLayerCount: 2, Archetype: "typed"}, {Name: "Propeller", Archetype: "clockwork"}],
};
const AssetFemale3DCGExtended = {};
const TypedItemDataLookup = {HatFez: {name: "typed", options: [{Name: "Plain"}, {Name: "Tassel"}]}};
const ModularItemDataLookup = {}, VibratorModeDataLookup = {}, TextItemDataLookup = {};

function AssetLoad(groups) {
	for (const [Name, assets] of Object.entries(groups)) {
		const Group = {Name, Category: "Appearance", Clothing: true};
		AssetGroup.push(Group);
		Asset.push(...assets.map(a => ({...a, Group})));
	}
}
