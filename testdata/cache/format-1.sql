-- Written by scripts/dump-sample-cache.
PRAGMA page_size = 8192;
PRAGMA auto_vacuum = 1;
PRAGMA application_id = 1684170616;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE shelf (id INTEGER PRIMARY KEY, release TEXT, arch TEXT);
INSERT INTO shelf VALUES(1,'6.12.0','x86_64');
CREATE TABLE image (id INTEGER PRIMARY KEY, build_id TEXT UNIQUE, kind INT, name TEXT,
  release TEXT, arch TEXT, banner TEXT, shelf INT, ranks BLOB, digests BLOB, symbol_count INT,
  function_count INT, inline_count INT);
INSERT INTO image VALUES(1,'8e91bd7327f28ec31563c506ba638e08bb99930d',0,'vmlinux','6.12.0','x86_64','Linux version 6.12.0 (builder@fixture) (cc) #1 SMP',1,X'0301020103',X'e574d2fa67fbe16115804a478369889773404a6baeb77dac0000000000000000fc11a0219f3a9ca8090a8bf06f567b73',38,3,1);
INSERT INTO image VALUES(2,'d78e1fd612662b20fa3e2425e50edc0bcb7d8dde',1,'net','6.12.0','x86_64','6.12.0 SMP mod_unload ',1,X'0301020100',X'76509be4c01a3b5e3b1743a1bc9eae8f1a9f9358aca328cd0000000000000000000000000000000076817a8d84498919',4,1,0);
CREATE TABLE path (image INT, path TEXT, generation INT, PRIMARY KEY (image, path)) WITHOUT ROWID;
INSERT INTO path VALUES(1,'/sample/vmlinux',1);
INSERT INTO path VALUES(2,'/sample/net.ko',1);
CREATE TABLE binding (module INT, kernel INT, PRIMARY KEY (module, kernel)) WITHOUT ROWID;
INSERT INTO binding VALUES(2,1);
CREATE TABLE section (image INT, number INT, name TEXT, address INT, size INT, flags INT,
  PRIMARY KEY (image, number)) WITHOUT ROWID;
INSERT INTO section VALUES(1,1,'.text',-2130706432,96,1);
INSERT INTO section VALUES(1,2,'.rodata',-2130706304,816,0);
INSERT INTO section VALUES(1,3,'.notes',-2130705488,36,0);
INSERT INTO section VALUES(1,4,'.init.text',-2130705408,8,2);
INSERT INTO section VALUES(1,5,'.bss',-2130705400,8,2);
INSERT INTO section VALUES(2,1,'.note.gnu.build-id',0,36,0);
INSERT INTO section VALUES(2,2,'.text',0,5,1);
INSERT INTO section VALUES(2,3,'.modinfo',0,41,0);
INSERT INTO section VALUES(2,4,'.data',0,0,2);
INSERT INTO section VALUES(2,5,'.gnu.linkonce.this_module',0,80,2);
INSERT INTO section VALUES(2,6,'.bss',0,0,2);
CREATE TABLE symbol (shelf INT, name TEXT, image INT, place INT, size INT, flags INT,
  PRIMARY KEY (shelf, name, image, place)) WITHOUT ROWID;
INSERT INTO symbol VALUES(1,'__alt_instructions',1,17179869192,0,4);
INSERT INTO symbol VALUES(1,'__alt_instructions_end',1,17179869192,0,4);
INSERT INTO symbol VALUES(1,'__entry_text_end',1,4294967376,0,4);
INSERT INTO symbol VALUES(1,'__entry_text_start',1,4294967376,0,4);
INSERT INTO symbol VALUES(1,'__init_begin',1,17179869184,0,4);
INSERT INTO symbol VALUES(1,'__init_end',1,21474836480,0,4);
INSERT INTO symbol VALUES(1,'__irqentry_text_end',1,4294967376,0,4);
INSERT INTO symbol VALUES(1,'__irqentry_text_start',1,4294967376,0,4);
INSERT INTO symbol VALUES(1,'__kprobes_text_end',1,4294967376,0,4);
INSERT INTO symbol VALUES(1,'__kprobes_text_start',1,4294967376,0,4);
INSERT INTO symbol VALUES(1,'__noinstr_text_end',1,4294967376,0,4);
INSERT INTO symbol VALUES(1,'__noinstr_text_start',1,4294967376,0,4);
INSERT INTO symbol VALUES(1,'__per_cpu_end',1,12884901924,0,4);
INSERT INTO symbol VALUES(1,'__per_cpu_start',1,12884901924,0,4);
INSERT INTO symbol VALUES(1,'__start___bug_table',1,12884901924,0,4);
INSERT INTO symbol VALUES(1,'__start___ex_table',1,12884901888,0,4);
INSERT INTO symbol VALUES(1,'__start___jump_table',1,8589935408,0,4);
INSERT INTO symbol VALUES(1,'__start_kprobe_blacklist',1,17179869192,0,4);
INSERT INTO symbol VALUES(1,'__start_mcount_loc',1,17179869192,0,4);
INSERT INTO symbol VALUES(1,'__start_static_call_sites',1,8589935408,0,4);
INSERT INTO symbol VALUES(1,'__stop___bug_table',1,12884901924,0,4);
INSERT INTO symbol VALUES(1,'__stop___ex_table',1,12884901888,0,4);
INSERT INTO symbol VALUES(1,'__stop___jump_table',1,8589935408,0,4);
INSERT INTO symbol VALUES(1,'__stop_kprobe_blacklist',1,17179869192,0,4);
INSERT INTO symbol VALUES(1,'__stop_mcount_loc',1,17179869192,0,4);
INSERT INTO symbol VALUES(1,'__stop_static_call_sites',1,8589935408,0,4);
INSERT INTO symbol VALUES(1,'__this_module',2,21474836480,80,6);
INSERT INTO symbol VALUES(1,'_einittext',1,17179869192,0,4);
INSERT INTO symbol VALUES(1,'_end',1,21474836488,0,4);
INSERT INTO symbol VALUES(1,'_etext',1,4294967392,0,4);
INSERT INTO symbol VALUES(1,'_sinittext',1,17179869184,0,4);
INSERT INTO symbol VALUES(1,'_stext',1,4294967296,0,4);
INSERT INTO symbol VALUES(1,'_text',1,4294967296,0,4);
INSERT INTO symbol VALUES(1,'device_up',2,8589934592,5,5);
INSERT INTO symbol VALUES(1,'linux_banner',1,8589934592,52,6);
INSERT INTO symbol VALUES(1,'modinfo_name',2,12884901888,9,18);
INSERT INTO symbol VALUES(1,'modinfo_vermagic',2,12884901897,32,18);
INSERT INTO symbol VALUES(1,'only_in_build_1',1,4294967360,8,5);
INSERT INTO symbol VALUES(1,'readme_msg',1,8589934656,748,6);
INSERT INTO symbol VALUES(1,'submit',1,4294967312,37,5);
INSERT INTO symbol VALUES(1,'submit_alias',1,4294967312,37,5);
INSERT INTO symbol VALUES(1,'total',1,21474836480,8,6);
CREATE TABLE function (shelf INT, name TEXT, image INT, id INT, file INT, line INT, bodies BLOB,
  PRIMARY KEY (shelf, name, image, id)) WITHOUT ROWID;
INSERT INTO function VALUES(1,'account',1,2,0,15,X'01');
INSERT INTO function VALUES(1,'device_up',2,0,0,11,X'00');
INSERT INTO function VALUES(1,'only_in_build_1',1,0,0,29,X'00');
INSERT INTO function VALUES(1,'submit',1,1,0,20,X'01');
CREATE TABLE file (shelf INT, name TEXT, image INT, id INT, folder TEXT, line_chunks BLOB,
  PRIMARY KEY (shelf, name, image, id)) WITHOUT ROWID;
INSERT INTO file VALUES(1,'kernel.c',1,0,'cache/',X'90808080100f11');
INSERT INTO file VALUES(1,'module.c',2,0,'cache/',X'80808080200c02');
CREATE TABLE body (id INTEGER PRIMARY KEY, unit INT, entry INT, instances BLOB);
INSERT INTO body VALUES(4294967296,0,4294967360,X'0ad1a0ad1a0a0e8f');
INSERT INTO body VALUES(4294967297,0,4294967312,X'1ad1a0ad1a0a0e37c2a0a11a0a23a2e18f');
INSERT INTO body VALUES(8589934592,0,8589934592,X'0ad1a0ad1a0a0e5f');
CREATE TABLE chunk (image INT, kind INT, key INT, packed BLOB, UNIQUE (image, kind, key));
INSERT INTO chunk VALUES(1,0,4294967296,X'28b52ffd64f501950a002651362b903549072bef0d11332077172277dde27c4bd97f6f49b6950d4bb2efa933c34b41b1c5ebb4cc8166d69101320027002800d88e6c3e2206d120c97b0f800211790b01c97b01140e0de6c060a02848de7b090a4420c22003890526168804a24134028818ab2a5bf3ea5a4eb41a6b2034fdb1db695636ff68bdf923c115a50e7df50fb50bf9a83ad705397ecc70c8b1f496cc916cb1c5d9ca57eaa427edd39c0a9d3e5bdcc1ff238397e7a29c6cd872f7a03b5ca86c1e954d757a355b6ca5a5deeb565a5855231d85cebbb4937bab93c75546a2b7aefeadab013420404263a1752108dde0b04bb1e922c8eec3d3803b061c64c0304d8d97585b6577df347628877a194303b307de06f10ff8e4ac8a304880ce06bf860053e3d8f1a62da8fe2998c1e41567700780db4a80f50093dc9a04dc3250cd9e94440ac289490fb7ff03363725c899f0eed8b470f126026ac04d191e91ef');
INSERT INTO chunk VALUES(1,12,0,X'28b52ffd24e75d0500f24a2424a0b539ffffffff73de98d852029252b60bd93249627c4e9e2e059bf6107523d37fb4121248920410c811634565ed1a3d299cbcfd9fed075cedeff9be43bb226427a977d374dab15e11327f6badda5d5c8efe92b66d9a8c42d3d12434da181cead95f4f73dd73b3a3b8a7f834b91d4019bf7a3f4d1531f3b74f73a0300ab3646139e42281405689b89f21013fbb3609080800360f70a8315e06c4399a55e4611941707563c8a0ca528d3380');
INSERT INTO chunk VALUES(2,12,0,X'28b52ffd24e7750500528b2525b0271d0cc3300c4077c352264f524adbcbbd65924493280a21dcdab262d7da833387e4bd038561208ab64c01b94cbd16fa657bdefe8c764343edccaeef8d22d77625d25b252ebd5223d7765fa93eedcbe93aff442a55890942e29228a0a442c070187dc489ba7e7b97b3fd1c276ebb43a6fdf4e644b6fddb1cb6c9593931e0488e04c101a400130e0c0a3d96bde40cb08c22351e020700360f70a8315e06c4399a55e4611931f34b4501597a1ff4');
INSERT INTO chunk VALUES(2,0,8589934592,X'28b52ffd244e710200000000041500050280808080100902092016f7ffffff1f506465766963655f7570006d6f64696e666f5f6e616d65006d6f64696e666f5f7665726d61676963005f5f746869735f6d6f64756c650026c5e671');
INSERT INTO chunk VALUES(1,15,0,X'28b52ffd2448410200180d30037de0cddd020206bbb376b173bf9f7a2d65cd825e390d726571756573740073697a6500020919000b010001020801000008000205b6808080200112020200058501110510793bcfe8');
INSERT INTO chunk VALUES(1,10,0,X'28b52ffd24284101001f6f6e6c795f696e5f6275696c645f31007375626d6974006163636f756e74000703011d0114010f7937ac92');
INSERT INTO chunk VALUES(1,14,4294967312,X'28b52ffd24242101000d00380a03012d0101491c31011c0a2a02020f040e020a02020100080000000000020000ee759530');
INSERT INTO chunk VALUES(1,16,0,X'28b52ffd2427390100089d7a3fb2305b44d206746f74616c00010c010005010800000000000009011480808080a0010071da3857');
INSERT INTO chunk VALUES(2,15,0,X'28b52ffd2427390100100206bbb376b173bfb6d3ab4182120280076465766963650001090005010801000000000001854737b75e');
INSERT INTO chunk VALUES(1,11,0,X'28b52ffd2417b900000f63616368652f6b65726e656c2e630006010003000101e3edcc02');
INSERT INTO chunk VALUES(1,18,5001825,X'28b52ffd240b590000010006b8f1ea9ef02f0100befcbc96');
INSERT INTO chunk VALUES(1,19,4294967312,X'28b52ffd240f7900000400250b0804100f100f04100f100fb0a879cc');
INSERT INTO chunk VALUES(1,20,4294967296,X'28b52ffd2416b1000001141002020202020202120b07040727411b2741584a48a780e2');
INSERT INTO chunk VALUES(1,21,0,X'28b52ffd240e7100008080808010608080808040080000f20692b4');
INSERT INTO chunk VALUES(2,10,0,X'28b52ffd240f7900000a6465766963655f7570000301010beeb426e1');
INSERT INTO chunk VALUES(2,11,0,X'28b52ffd2415a900000f63616368652f6d6f64756c652e63000401000100721146e6');
INSERT INTO chunk VALUES(2,14,8589934592,X'28b52ffd24108100000600050303011003180202010002000089e07413');
INSERT INTO chunk VALUES(2,18,6436822,X'28b52ffd240b590000010006fea68eadda3c0100bffd1a36');
INSERT INTO chunk VALUES(1,13,4294967312,X'28b52ffd2409490000020030024a39020201154c206c');
INSERT INTO chunk VALUES(1,17,187294063,X'28b52ffd2406310000010001000100e919e707');
INSERT INTO chunk VALUES(1,23,4294967348,X'28b52ffd240319000002004c1fccb903');
INSERT INTO chunk VALUES(1,40,0,X'28b52ffd2404210000feff9e0807fecbed');
INSERT INTO chunk VALUES(2,13,8589934592,X'28b52ffd24063100000100010a0100e0f89469');
INSERT INTO chunk VALUES(2,19,8589934592,X'28b52ffd240949000002000502100f02100f4dd34582');
INSERT INTO chunk VALUES(2,20,8589934592,X'28b52ffd24042100000102102428b11f88');
INSERT INTO chunk VALUES(2,21,0,X'28b52ffd240631000000000000000024b3ac16');
INSERT INTO chunk VALUES(2,23,8589934596,X'28b52ffd24021100000100f1577fbf');
CREATE TABLE type (id INTEGER PRIMARY KEY, packed BLOB);
INSERT INTO type VALUES(-9222788736244526154,X'03400008b32cc0991cd6376200');
INSERT INTO type VALUES(-7293355296800202836,X'010363686172000100');
INSERT INTO type VALUES(-4651178866763954686,X'01016c6f6e6720696e74000800');
INSERT INTO type VALUES(-3295408762621298019,X'0b4000000206bbb376b173bf00');
INSERT INTO type VALUES(206547521982640141,X'0101696e74000400');
INSERT INTO type VALUES(2398472569622920196,X'04500008ac9f82d9ffcbc89a00');
INSERT INTO type VALUES(4133885326650079903,X'03400008162aeb877261524c00');
INSERT INTO type VALUES(5499565239507298838,X'580072657175657374000000');
INSERT INTO type VALUES(5499565570119261276,X'05007265717565737400100270616464696e6700047ce42b18164921000073697a65000206bbb376b173bf4000');
INSERT INTO type VALUES(7077360757762960563,X'5800646576696365000000');
INSERT INTO type VALUES(7077361677843417535,X'050064657669636500100270616464696e6700047ce42b1816492100007374617465000206bbb376b173bf4000');
CREATE INDEX image_by_name ON image (name, release);
CREATE INDEX path_by_text ON path (path);
CREATE VIEW kernels AS
SELECT build_id, release, arch, banner, substr(ranks, 2, 1) > x'00' AS has_dwarf
FROM image WHERE kind = 0;
CREATE VIEW modules AS
SELECT m.build_id, m.name, m.release, m.arch, m.banner AS vermagic,
  substr(m.ranks, 2, 1) > x'00' AS has_dwarf, k.build_id AS kernel_build_id
FROM image m LEFT JOIN binding ON module = m.id
LEFT JOIN image k ON k.id = coalesce(kernel, (SELECT min(id) FROM image
  WHERE name = 'vmlinux' AND kind = 0 AND release = m.release AND arch = m.arch
  GROUP BY kind HAVING count(*) = 1))
WHERE m.kind = 1;
CREATE VIEW symbols AS
SELECT build_id, i.release, i.name AS module, s.name, c.name AS section,
  place & 0xffffffff AS offset, s.size,
  CASE kind WHEN 0 THEN printf('0x%x', address + (place & 0xffffffff)) END AS address,
  CASE s.flags & 3 WHEN 1 THEN 'function' WHEN 2 THEN 'object' ELSE 'none' END AS type,
  CASE s.flags & 12 WHEN 4 THEN 'global' WHEN 8 THEN 'weak' ELSE 'local' END AS binding
FROM (SELECT name, image, place, size, flags FROM symbol WHERE shelf IN (SELECT id FROM shelf)
  UNION ALL
  SELECT '__pfx_' || name, image, place - (flags >> 5), flags >> 5, flags FROM symbol
  WHERE flags >> 5) s
CROSS JOIN image i ON i.id = s.image
CROSS JOIN section c ON c.image = i.id AND number = place >> 32;
CREATE VIEW aliases AS
SELECT a.build_id, a.release, a.module, a.name, b.name AS alias, a.section, a.offset
FROM symbols a
CROSS JOIN (SELECT build_id, name, section, offset, type FROM symbols LIMIT -1 OFFSET 0) b
USING (build_id, offset, section, type) WHERE a.name != b.name;
CREATE VIEW functions AS
SELECT build_id, i.release, i.name AS module, f.name, f.id AS function_id, path AS file, line
FROM shelf CROSS JOIN function f ON f.shelf = shelf.id CROSS JOIN image i ON i.id = f.image
LEFT JOIN internal_paths p ON p.image = i.id AND p.id = f.file;
CREATE VIEW inline_instances AS
SELECT build_id, release, module, body, instance, parent, name, function_id,
  c.function_name AS caller, o.function_name AS outermost, section, offset, address,
  path AS call_file, call_line
FROM internal_instances n
LEFT JOIN internal_names c
  ON c.image = n.image AND c.id = json_extract(instances, '$[' || parent || '][0]')
LEFT JOIN internal_names o ON o.image = n.image AND o.id = json_extract(instances, '$[0][0]')
LEFT JOIN internal_paths p ON p.image = n.image AND p.id = call_file
WHERE instance > 0;
CREATE VIEW ranges AS
SELECT build_id, release, module, body, instance, n.name, function_id, c.name AS section,
  (place + r.value) & 0xffffffff AS offset,
  json_extract(fields, '$[6][' || (r.key + 1) || ']') AS size,
  CASE kind WHEN 0 THEN printf('0x%x', c.address + ((place + r.value) & 0xffffffff)) END AS address
FROM internal_instances n CROSS JOIN json_each(fields, '$[6]') r
LEFT JOIN section c ON c.image = n.image AND number = (place + r.value) >> 32
WHERE r.key % 2 = 0;
CREATE VIEW internal_names AS
SELECT image, id, name AS function_name FROM function LIMIT -1 OFFSET 0;
CREATE VIEW internal_paths AS SELECT image, id, folder || name AS path FROM file LIMIT -1 OFFSET 0;
CREATE VIEW internal_bodies AS
SELECT id, entry, '[[' || replace(replace(replace(replace(replace(rtrim(hex(instances), 'F'),
  'A', ','), 'B', ',['), 'C', ']],['), 'D', '-'), 'E', ',[0,') || ']]]' AS instances
FROM body;
CREATE VIEW internal_instances AS
SELECT n.*, function_name AS name, c.name AS section, place & 0xffffffff AS offset,
  CASE kind WHEN 0 THEN printf('0x%x', address + (place & 0xffffffff)) END AS address
FROM (SELECT i.id AS image, build_id, release, i.name AS module, kind, json AS instances,
    b.id & 0xffffffff AS body, key AS instance, value AS fields,
    json_extract(value, '$[0]') AS function_id, json_extract(value, '$[1]') AS parent,
    entry + json_extract(value, '$[2]') AS place, json_extract(value, '$[3]') AS call_file,
    json_extract(value, '$[4]') AS call_line
  FROM image i CROSS JOIN internal_bodies b ON b.id BETWEEN i.id << 32 AND (i.id << 32) + 0xffffffff
  CROSS JOIN json_each(b.instances)) n
LEFT JOIN internal_names f ON f.image = n.image AND f.id = function_id
LEFT JOIN section c ON c.image = n.image AND number = place >> 32;
COMMIT;
