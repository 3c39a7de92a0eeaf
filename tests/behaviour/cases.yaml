# Behaviour cases for the police_report ontology, by group. The texts are invented and model-labelled. Each expectation
# follows from the labelling guide. Never train on these texts, and never edit one to suit a model's output.
#
#   events   one entry for each Event, in any order; the count must be exact
#   objects  expected fields of a Person or Item; `mentions` lists further quotes that must refer to it
#   absent   quotes that no object may mention
#
# A quote identifies the object that mentions its first whole-word occurrence (`Name@2`: its second).
# A listed property or link must have exactly the given values; `[]` means none. An unlisted field is not checked,
# except that every arrest must be listed: `status: arrested` on any other person is a false arrest.

negated_arrest:
  - text: Paula Denning slipped a bracelet off the display stand and walked out without paying. Denning was not arrested.
    events: [{type: theft, suspect: Paula Denning, stolen: bracelet}]
  - text: Curtis Vane punched Omar Haddad during a row over a pool table. Officers took statements but arrested nobody.
    events: [{type: assault, suspect: Curtis Vane, victim: Omar Haddad}]
  - text: Detectives believe Lionel Frisk robbed Nadia Orlov on Saturday. Frisk has yet to be taken into custody.
    events: [{type: robbery, suspect: Lionel Frisk, victim: Nadia Orlov}]
  - text: Tessa Marlow, who kicked in the side of a parked van, was neither arrested nor ticketed.
    events: [{type: vandalism, suspect: Tessa Marlow, damaged: van}]
    objects: {Tessa Marlow: {status: []}}
  - text: After stabbing Hugo Brandt in the thigh, Reggie Stoll evaded arrest by wading across the creek.
    events: [{type: assault, suspect: Reggie Stoll, victim: Hugo Brandt}]
  - text: Wendell Pike smashed a neighbor's mailbox with a shovel. Deputies left Pike with a warning that next time would mean being arrested.
    events: [{type: vandalism, suspect: Wendell Pike, damaged: mailbox}]
  - text: Ingrid Solberg slapped Dennis Okafor at a wedding reception. Prosecutors looked at the file and declined to charge Solberg.
    events: [{type: assault, suspect: Ingrid Solberg, victim: Dennis Okafor}]
    objects: {Ingrid Solberg: {charge: []}}
  - text: Guards briefly detained Milo Prentiss, 19, for pocketing a pair of earbuds, then let Prentiss go home.
    events: [{type: theft, suspect: Milo Prentiss, stolen: earbuds}]
    objects: {Milo Prentiss: {status: []}}
  - text: A reward of $2,000 awaits whoever supplies the tip that leads to the arrest of Darnell Voss, who shot Eli Kramer on Friday.
    events: [{type: assault, suspect: Darnell Voss, victim: Eli Kramer}]
  - text: Rather than arrest Bianca Ruelle for taking a scarf from the boutique, the officer wrote Ruelle a citation.
    events: [{type: theft, suspect: Bianca Ruelle, stolen: scarf}]
    objects: {Bianca Ruelle: {status: cited}}
  - text: Gordon Tull broke into a bungalow on Sunday and carried off a television. Rumors that Tull is in jail are false; Tull is still on the run.
    events: [{type: burglary, suspect: Gordon Tull, stolen: television}]
  - text: Yvette Caron demanded that Brent Hollis be arrested after Hollis shoved Caron down the steps. So far that has not happened.
    events: [{type: assault, suspect: Brent Hollis, victim: Yvette Caron}]
  - text: Arnold Beck, 67, went into cardiac arrest after Troy Lassiter beat Beck with a pipe. Beck survived. Lassiter's whereabouts are unknown.
    events: [{type: assault, suspect: Troy Lassiter, victim: Arnold Beck}]
  - text: Sofia Marchetti and Colin Dray together stole a generator from a building site. Officers have arrested Marchetti, though not Dray.
    events: [{type: theft, suspect: [Sofia Marchetti, Colin Dray], stolen: generator}]
    objects: {Sofia Marchetti: {status: arrested}}

arrest:
  - text: Paula Renwick tucked a necklace into a coat sleeve and left without paying. Renwick was arrested at the bus shelter outside.
    events: [{type: theft, suspect: Paula Renwick, stolen: necklace}]
    objects: {Paula Renwick: {status: arrested}}
  - text: Deputies booked Vince Talley into the county jail an hour after Talley headbutted Ravi Menon.
    events: [{type: assault, suspect: Vince Talley, victim: Ravi Menon}]
    objects: {Vince Talley: {status: arrested}}
  - text: Noreen Pratt, who set fire to a barn out of spite, is now in custody.
    events: [{type: arson, suspect: Noreen Pratt, damaged: barn}]
    objects: {Noreen Pratt: {status: arrested}}
  - text: Felix Amaro did not resist when officers arrested him for robbing Greta Lund.
    events: [{type: robbery, suspect: Felix Amaro, victim: Greta Lund}]
    objects: {Felix Amaro: {status: arrested, gender: male}}
  - text: Not until dawn was Russell Keane arrested, six hours after Keane had knifed Tomas Vidal.
    events: [{type: assault, suspect: Russell Keane, victim: Tomas Vidal}]
    objects: {Russell Keane: {status: arrested}}
  - text: A jury convicted Lorna Whitby on Tuesday. Whitby had swindled Harold Nye by posing as a roofing contractor.
    events: [{type: fraud, suspect: Lorna Whitby, victim: Harold Nye}]
    objects: {Lorna Whitby: {status: arrested}}
  - text: The arrest of Desmond Oakes came minutes after Oakes snatched a tip jar from a coffee cart and ran.
    events: [{suspect: Desmond Oakes}]
    objects: {Desmond Oakes: {status: arrested}}
  - text: Sgt. Alan Mercer arrested Kiera Dolan, 27, who had been selling heroin from a park bench.
    events: [{type: drugs, suspect: Kiera Dolan}]
    objects: {Kiera Dolan: {status: arrested, age: 27}}
    absent: [Alan Mercer]
  - text: Nobody was hurt when Wade Corbin drove drunk into a hedge, and nobody was surprised when troopers arrested Corbin.
    events: [{type: impaired_driving, suspect: Wade Corbin}]
    objects: {Wade Corbin: {status: arrested, harm: []}}
  - text: Jolene Sparks was arrested for hitting Martin Abe with a skillet, and was out on bail by supper.
    events: [{type: assault, suspect: Jolene Sparks, victim: Martin Abe, used: skillet}]
    objects: {Jolene Sparks: {status: arrested}}
  - text: Ian Fallow and Priya Nair spray-painted a delivery truck. Fallow was arrested, whereas Nair only got a ticket.
    events: [{type: vandalism, suspect: [Ian Fallow, Priya Nair], damaged: truck}]
    objects: {Ian Fallow: {status: arrested}, Priya Nair: {status: cited}}

negated_harm:
  - text: Clyde Mercer robbed Anita Bose at knifepoint. Bose was shaken but not injured.
    events: [{type: robbery, suspect: Clyde Mercer, victim: Anita Bose}]
    objects: {Anita Bose: {harm: []}}
  - text: Leon Garrity fired twice at Sam Whitlock and missed both times. Whitlock came away without a scratch.
    events: [{suspect: Leon Garrity, victim: Sam Whitlock, weapon: firearm}]
    objects: {Sam Whitlock: {harm: []}}
  - text: Doris Kemp ran a stop sign and rammed a sedan driven by Yusuf Demir. Neither Kemp nor Demir was hurt.
    events: [{type: crash, suspect: Doris Kemp, victim: Yusuf Demir}]
    objects: {Doris Kemp: {harm: []}, Yusuf Demir: {harm: []}}
  - text: A robber set upon Nina Castell and Owen Pruitt and took their phones. Pruitt suffered a broken jaw, while Castell was unharmed.
    events: [{type: robbery, victim: [Nina Castell, Owen Pruitt]}]
    objects: {Nina Castell: {harm: []}, Owen Pruitt: {harm: injured}}
  - text: Barry Quill threatened to kill Monique Sayer but never laid a hand on Sayer.
    events: [{type: threat, suspect: Barry Quill, victim: Monique Sayer}]
    objects: {Monique Sayer: {harm: []}}
  - text: Andre Lomax was shot in the chest by a stranger. Contrary to early posts online, Lomax did not die and is recovering from surgery.
    events: [{type: assault, victim: Andre Lomax}]
    objects: {Andre Lomax: {harm: injured}}
  - text: Cyclist Petra Novak, very nearly killed when a motorist clipped the back wheel and kept going, walked away unhurt.
    events: [{type: crash, victim: Petra Novak}]
    objects: {Petra Novak: {harm: []}}
  - text: Surgeons could not save Isaac Bellamy, whom Conrad Hale had stabbed that morning.
    events: [{type: homicide, suspect: Conrad Hale, victim: Isaac Bellamy}]
    objects: {Isaac Bellamy: {harm: killed}, Conrad Hale: {harm: []}}

negated_theft:
  - text: A burglar squeezed through Edith Sorrel's pantry hatch and rummaged about, but left with nothing.
    events: [{type: burglary, victim: Edith Sorrel, stolen: []}]
  - text: An intruder got into a flat overnight and took a camera. The laptop lying next to it was not taken.
    events: [{type: burglary, stolen: camera}]
  - text: A masked man ordered the cashier to hand over cash. She refused, and he left empty-handed.
    events: [{type: robbery, suspect: man, victim: cashier, stolen: []}]
  - text: The thief who went through Joel Tanaka's locker ignored the wallet and stole only a jacket.
    events: [{type: theft, victim: Joel Tanaka, stolen: jacket}]
  - text: Someone forced their way into a dental office. Staff checked, and no drugs, computers or money had gone.
    events: [{type: burglary, stolen: []}]
  - text: A prowler entered Hana Weiss's garage and made off with a chainsaw. Weiss first feared that a bicycle had been stolen too, but it was in the cellar all along.
    events: [{type: burglary, victim: Hana Weiss, stolen: chainsaw}]

negated_weapon:
  - text: Rodney Falk wrestled a backpack away from Lucia Ferro. At no point did Falk show a gun or claim to have one.
    events: [{type: robbery, suspect: Rodney Falk, victim: Lucia Ferro, weapon: [], used: []}]
  - text: Gavin Roark beat Theo Marsh using fists alone. No knife was involved, despite what a radio station said.
    events: [{type: assault, suspect: Gavin Roark, victim: Theo Marsh, weapon: [], used: []}]
  - text: An unarmed man knocked Celia Boyd over and tore the purse from her arm.
    events: [{type: robbery, suspect: man, victim: Celia Boyd, stolen: purse, weapon: []}]
  - text: It was a knife, not a pistol, that Nolan Reese pointed at Farah Aziz while demanding money.
    events: [{type: robbery, suspect: Nolan Reese, victim: Farah Aziz, weapon: blade, used: knife}]
  - text: Dale Hutchins was arrested for shoplifting a steak. Officers patted Hutchins down and turned up neither guns nor drugs.
    events: [{type: theft, suspect: Dale Hutchins, weapon: []}]
    objects: {Dale Hutchins: {status: arrested}}
    absent: [guns, drugs]
  - text: Officers confiscated a revolver that Perry Stroud was carrying without a permit. Stroud had never drawn it or threatened anyone.
    events: [{type: weapon_possession, suspect: Perry Stroud, seized: revolver, weapon: []}]

syntax:
  - text: Marta Quinn punched Derek Sloane.
    events: [{type: assault, suspect: Marta Quinn, victim: Derek Sloane}]
  - text: Marta Quinn was punched by Derek Sloane.
    events: [{type: assault, suspect: Derek Sloane, victim: Marta Quinn}]
  - text: Helen Arkwright, 72, robbed Tyrone Gibbs, 24.
    events: [{type: robbery, suspect: Helen Arkwright, victim: Tyrone Gibbs}]
  - text: Helen Arkwright, 72, was robbed by Tyrone Gibbs, 24.
    events: [{type: robbery, suspect: Tyrone Gibbs, victim: Helen Arkwright}]
  - text: It was Mei Zhou who stabbed Carl Jessup.
    events: [{suspect: Mei Zhou, victim: Carl Jessup}]
  - text: It was Mei Zhou whom Carl Jessup stabbed.
    events: [{suspect: Carl Jessup, victim: Mei Zhou}]
  - text: Laura Finch, 38, helped herself to a $450 handbag and left without paying.
    events: [{type: theft, suspect: Laura Finch, victim: [], stolen: handbag}]
  - text: A trumpet was stolen from Daisy Park.
    events: [{type: theft, victim: Daisy Park, suspect: [], stolen: trumpet, location: []}]
  - text: A trumpet was stolen by Daisy Park.
    events: [{type: theft, suspect: Daisy Park, victim: [], stolen: trumpet}]
  - text: Victor Ibarra had a scooter stolen by Amy Lockhart.
    events: [{type: theft, suspect: Amy Lockhart, victim: Victor Ibarra, stolen: scooter}]
  - text: Nora Blythe watched Kofi Mensah kick Stuart Lane.
    events: [{suspect: Kofi Mensah, victim: Stuart Lane, witness: Nora Blythe}]
  - text: Stuart Lane, according to onlooker Kofi Mensah, was kicked by Nora Blythe.
    events: [{suspect: Nora Blythe, victim: Stuart Lane, witness: Kofi Mensah}]
  - text: Choked and thrown against a wall by Elena Ruiz, Patrick Doyle phoned for help.
    events: [{type: assault, suspect: Elena Ruiz, victim: Patrick Doyle}]
  - text: Having choked Elena Ruiz, Patrick Doyle phoned for a taxi.
    events: [{type: assault, suspect: Patrick Doyle, victim: Elena Ruiz}]
  - text: Simone Adler's attack on Jamal Wright left Wright with a cracked rib.
    events: [{type: assault, suspect: Simone Adler, victim: Jamal Wright}]
    objects: {Jamal Wright: {harm: injured}, Simone Adler: {harm: []}}
  - text: Bruno Keller lost $900 to a scam run by Alice Thorne.
    events: [{type: fraud, suspect: Alice Thorne, victim: Bruno Keller}]
  - text: Rosa Delgado accuses Neil Farrow of stealing Delgado's tablet.
    events: [{type: theft, suspect: Neil Farrow, victim: Rosa Delgado, stolen: tablet}]
  - text: Joyce Tan, whom Abdul Karim had threatened with a hammer, locked the door.
    events: [{type: threat, suspect: Abdul Karim, victim: Joyce Tan, used: hammer}]
  - text: Officer Glenn Sutter was bitten on the wrist by Carla Nunez.
    events: [{type: assault, suspect: Carla Nunez, victim: Glenn Sutter}]

forms:
  - text: "Offense: Theft\nReporting officer: Dana Whitford\nVictim: Luis Ortega\nSuspect: Karen Mabry\nStolen: leaf blower\nArrest made: No"
    events: [{type: theft, suspect: Karen Mabry, victim: Luis Ortega, stolen: leaf blower}]
    absent: [Dana Whitford]
  - text: "Offense: Burglary\nArrestee: Simon Pell\nArresting officer: Ruth Ansah\nVictim: Connie Yates\nApproved by: Lt. Mark Devlin"
    events: [{type: burglary, suspect: Simon Pell, victim: Connie Yates}]
    objects: {Simon Pell: {status: arrested}}
    absent: [Ruth Ansah, Mark Devlin]
  - text: "INCIDENT TYPE: ROBBERY\nSUSPECT: HARMON, LEE\nAGE: 31\nVICTIM: OSEI, GRACE\nAGE: 58\nINJURIES: NONE\nIN CUSTODY: NO"
    events: [{type: robbery, suspect: HARMON, victim: OSEI}]
    objects: {HARMON: {age: 31}, OSEI: {age: 58, harm: []}}
  - text: "Nature of call - assault\nWitness - Tina Brandt\nVictim - Oscar Meeks (split lip)\nOffender - Julia Crane\nDisposition - Crane arrested"
    events: [{type: assault, suspect: Julia Crane, victim: Oscar Meeks, witness: Tina Brandt}]
    objects: {Julia Crane: {status: arrested}, Oscar Meeks: {harm: injured}}
  - text: "STOLEN VEHICLE REPORT\nOwner: Beatrice Lowe\nVehicle: Subaru Outback\nColor: green\nPlate: 7KTR219\nSuspect: none identified\nReport taken by: Ofc. Pete Rourke"
    events: [{type: theft, victim: Beatrice Lowe, stolen: Subaru Outback}]
    objects: {Subaru Outback: {color: green, plate: 7KTR219, owner: Beatrice Lowe}}
    absent: [Pete Rourke]
  - text: "Crime: Vandalism\nSuspect name: Aaron Tibbs\nArrested: [ ] Yes [X] No\nCited: [X] Yes [ ] No\nProperty damaged: fence"
    events: [{type: vandalism, suspect: Aaron Tibbs, damaged: fence}]
    objects: {Aaron Tibbs: {status: cited}}
  - text: "Case type: Aggravated assault\n\nRole | Name | Age\nVictim | Hector Salas | 45\nSuspect | Megan Frye | 29\nWitness | Walter Oh | 63"
    events: [{type: assault, suspect: Megan Frye, victim: Hector Salas, witness: Walter Oh}]
    objects: {Hector Salas: {age: 45}, Megan Frye: {age: 29}, Walter Oh: {age: 63}}
  - text: "Classification: Robbery\nDate: 03/14/2026\nTime: 22:40\nAddress: 418 Larkspur Lane\nWeapon: handgun\nVictim: Imani Cole\nInvestigator: Det. Frank Sabo"
    events: [{type: robbery, victim: Imani Cole, weapon: firearm, time: [03/14/2026, "22:40"], location: 418 Larkspur Lane}]
    absent: [Frank Sabo]
  - text: "VICTIM\nName: Roland Achebe\nSex: M\n\nSUSPECT\nName: Casey Lindqvist\nSex: F\nStatus: booked\n\nNARRATIVE\nLindqvist hit Achebe with a bottle."
    events: [{type: assault, suspect: Casey Lindqvist, victim: Roland Achebe}]
    objects: {Casey Lindqvist: {status: arrested, gender: female}, Roland Achebe: {gender: male}}

shorthand:
  - text: V1 adv S1 grabbed her phone off the counter & ran NB. S1 GOA, no arrest.
    events: [{suspect: S1, victim: V1, stolen: phone}]
  - text: UNK SUSP PRIED REAR DOOR OF COMP'S HOUSE, ENTERED, REMOVED XBOX. NO WITS. NFI.
    events: [{type: burglary, suspect: SUSP, victim: COMP, stolen: XBOX}]
  - text: RP saw S1 strike V1 x3 w/ closed fist. V1 lac to brow. S1 arrested, transp to jail.
    events: [{type: assault, suspect: S1, victim: V1, witness: RP}]
    objects: {S1: {status: arrested}, V1: {harm: injured}}
  - text: R/O MET COMP WHO STATED SUSP (W/M, 40S) POINTED HANDGUN AT COMP AND TOOK WALLET. SUSP NOT IN CUSTODY.
    events: [{type: robbery, suspect: SUSP, victim: COMP, weapon: firearm, stolen: WALLET}]
    objects: {SUSP: {gender: male}}
    absent: [R/O]
  - text: t/s for weaving. driver intox, bac .17, arrested for dui. passenger sober, released at scene.
    events: [{type: impaired_driving, suspect: driver}]
    objects: {driver: {status: arrested, charge: dui}}
  - text: V-1 was pushed to ground by S-1 while S-2 took V-1's bike. S-2 in custody. S-1 outstanding.
    events: [{type: robbery, suspect: [S-1, S-2], victim: V-1, stolen: bike}]
    objects: {S-2: {status: arrested}}
  - text: "Suspect #1 keyed Victim #1's veh (BLU Kia Soul) approx 0130 hrs. Neg injuries, neg arrest."
    events: [{type: vandalism, suspect: "Suspect #1", victim: "Victim #1", damaged: Kia Soul}]
    objects: {Kia Soul: {color: BLU}, "Victim #1": {harm: []}}
  - text: A/O obs AP sell crack to passerby, hand to hand. AP arrested w/o inc. Crack recov and vouchered.
    events: [{type: drugs, seized: crack}]
    objects: {AP: {status: arrested}}
    absent: [A/O]
  - text: 2 veh TC. Unit 1 rear-ended Unit 2 at red light, both w/ mod dmg. No inj.
    events: [{type: crash, damaged: [Unit 1, Unit 2], premises: road}]

late_facts:
  - text: Warren Kilby punched Asha Rao at a street fair. The fair runs every autumn and fills six blocks with stalls. Rain had thinned the crowd by then. The music stopped for about ten minutes. Organizers said the programme would otherwise go ahead as printed. Traffic was back to normal by evening. Kilby was eventually arrested.
    events: [{type: assault, suspect: Warren Kilby, victim: Asha Rao}]
    objects: {Warren Kilby: {status: arrested}}
  - text: Tobias Green was stabbed by a stranger on Monday. The block was taped off until noon. Buses were sent round by the river. Several shops opened late. Footage from nearby doorbells is being collected. The forecast had kept most of the street indoors. On Thursday, Green died of the wounds.
    events: [{type: homicide, victim: Tobias Green}]
    objects: {Tobias Green: {harm: killed}}
  - text: This week's bulletin begins with housekeeping. The front counter will keep winter hours until March, and the lobby is being repainted, so please use the side entrance. Fingerprinting for job applications has moved to Wednesdays. Overnight parking permits can now be renewed online, and paper forms will be phased out by summer. The spring open house has been fixed for the first weekend in May, weather permitting, with tours every half hour. Thanks go to everyone who gave to the coat drive, which beat last year's total by a wide margin. Finally, Lena Fairley stole a kayak from Boris Antal.
    events: [{type: theft, suspect: Lena Fairley, victim: Boris Antal, stolen: kayak}]
  - text: A man robbed Gloria Stead outside a laundromat. The area was searched without result. Lighting there has been poor since a storm in June. Repairs are scheduled for next month. The case was passed to the detective bureau. The man has since been identified as Edgar Mott, 44.
    events: [{type: robbery, suspect: man, victim: Gloria Stead}]
    objects: {Edgar Mott: {age: 44, mentions: [man]}}
  - text: A cello was stolen from Miriam Voss after a rehearsal. The hall had been unlocked all afternoon. There are no cameras on that side of the building. Pawn shops across the county have been alerted. The concert went ahead as planned. The cello is valued at $8,500.
    events: [{type: theft, victim: Miriam Voss, stolen: cello}]
    objects: {cello: {value: "$8,500"}}
  - text: Shane Dockery set fire to a shed belonging to Opal Reyes. The flames were out within twenty minutes. Smoke drifted over the ring road for a while. The wind was light, which helped. An insurance assessment is due next week. As of this morning, Dockery had still not been arrested.
    events: [{type: arson, suspect: Shane Dockery, victim: Opal Reyes, damaged: shed}]
  - text: Nadine Kohl, driving too fast, hit pedestrian Emil Strand. The road was shut in both directions. Measurements were taken and the surface was swept. A detour added about fifteen minutes to the commute. All lanes reopened before lunch. Strand has a fractured pelvis. Kohl received a citation.
    events: [{type: crash, suspect: Nadine Kohl, victim: Emil Strand}]
    objects: {Nadine Kohl: {status: cited, harm: []}, Emil Strand: {harm: injured, status: []}}

several_incidents:
  - text: On Monday, Hal Brewer stole a ladder from Ines Moreno. In an unrelated case on Thursday, Judy Falkner punched Kwame Boateng.
    events:
      - {type: theft, suspect: Hal Brewer, victim: Ines Moreno, time: Monday}
      - {type: assault, suspect: Judy Falkner, victim: Kwame Boateng, time: Thursday}
  - text: Ross Tierney robbed Lila Banks on Alder Street at 7 p.m. Across town at 11 p.m., Tierney robbed Chen Wu on Quarry Road.
    events:
      - {type: robbery, suspect: Ross Tierney, victim: Lila Banks, location: Alder Street}
      - {type: robbery, suspect: Ross Tierney, victim: Chen Wu, location: Quarry Road}
  - text: "8:05 a.m. - A woman reported her canoe stolen.\n1:30 p.m. - A man was arrested for driving drunk.\n9:15 p.m. - A teenager threw a brick through a window and ran off."
    events:
      - {type: theft, victim: woman, stolen: canoe}
      - {type: impaired_driving, suspect: man}
      - {type: vandalism, suspect: teenager, damaged: window}
    objects: {man: {status: arrested}}
  - text: Craig Nolte robbed Sana Iqbal, sped away, led deputies on a two-mile chase and was arrested in a cornfield, all within a quarter of an hour.
    events: [{type: robbery, suspect: Craig Nolte, victim: Sana Iqbal}]
    objects: {Craig Nolte: {status: arrested}}
  - text: Pete Landry, who has a history of burglaries, slapped Vera Moss on Sunday.
    events: [{type: assault, suspect: Pete Landry, victim: Vera Moss}]
  - text: "Birch Avenue: A man stole a drill from a hardware store and was arrested.\n\nHarbor Drive: A man stole a tent from a camping store and got away."
    events:
      - {type: theft, suspect: man, stolen: drill, location: Birch Avenue}
      - {type: theft, suspect: man@2, stolen: tent, location: Harbor Drive}
    objects: {man: {status: arrested}}
  - text: In March, Dora Finn was robbed by Abel Cruz. In July, in a separate matter, Finn broke into the house of Ned Sykes.
    events:
      - {type: robbery, suspect: Abel Cruz, victim: Dora Finn}
      - {type: burglary, suspect: Dora Finn, victim: Ned Sykes}
  - text: Two calls stood out this weekend. On Saturday, Ivan Petrov threatened Cora Bell with a machete. On Sunday, at the far end of the county, Gail Hooper shot Max Ulrich in the foot. Only Hooper has been arrested.
    events:
      - {type: threat, suspect: Ivan Petrov, victim: Cora Bell, weapon: blade}
      - {type: assault, suspect: Gail Hooper, victim: Max Ulrich, weapon: firearm}
    objects: {Gail Hooper: {status: arrested}}

lists:
  - text: Burglars stripped the cabin of a rifle, a microwave, a gold ring, two paddles and a telescope.
    events: [{type: burglary, stolen: [rifle, microwave, ring, paddles, telescope]}]
    objects: {rifle: {kind: firearm}, ring: {kind: jewelry}, paddles: {quantity: two}}
  - text: Arrested for the beating of Leo Strauss were Ada Pruitt, 22, Ben Okoro, 35, and Cal Jensen, 41.
    events: [{type: assault, suspect: [Ada Pruitt, Ben Okoro, Cal Jensen], victim: Leo Strauss}]
    objects:
      Ada Pruitt: {age: 22, status: arrested}
      Ben Okoro: {age: 35, status: arrested}
      Cal Jensen: {age: 41, status: arrested}
  - text: Jerome Platt held up Una Walsh, Raj Pillai and Tom Eckert with a shotgun as they waited for a table.
    events: [{type: robbery, suspect: Jerome Platt, victim: [Una Walsh, Raj Pillai, Tom Eckert], used: shotgun}]
  - text: "Agents raided the flat of dealer Marco Bianchi and took away:\n- 40 grams of cocaine\n- a pistol\n- a scale\n- nine cartridges"
    events: [{type: drugs, suspect: Marco Bianchi, seized: [cocaine, pistol, scale, cartridges]}]
    objects: {cocaine: {quantity: 40 grams}, cartridges: {kind: ammunition, quantity: nine}}
  - text: A thief relieved the campsite of a stove worth $80, a camera worth $600 and a cooler worth $45.
    events: [{type: theft, stolen: [stove, camera, cooler]}]
    objects: {stove: {value: $80}, camera: {value: $600}, cooler: {value: $45}}
  - text: "Three people looted a boxcar together:\n1. Nell Harper, arrested\n2. Otis Grange, still at large\n3. Pia Romano, arrested"
    events: [{suspect: [Nell Harper, Otis Grange, Pia Romano]}]
    objects: {Nell Harper: {status: arrested}, Pia Romano: {status: arrested}}
  - text: Wielding a golf club, Stan Rudd dented a Volvo, a Jeep and a minivan, one after another.
    events: [{type: vandalism, suspect: Stan Rudd, used: golf club, damaged: [Volvo, Jeep, minivan]}]

namesakes:
  - text: Mark Ellery struck his sister, Joan Ellery, with a lamp. Mark Ellery was arrested, and Joan Ellery needed stitches.
    events: [{suspect: Mark Ellery, victim: Joan Ellery, relationship: family}]
    objects: {Mark Ellery: {status: arrested, harm: []}, Joan Ellery: {harm: injured}}
  - text: David Rourke stole a snowblower from David Lindgren. Rourke was arrested the same day.
    events: [{suspect: David Rourke, victim: David Lindgren}]
    objects: {David Rourke: {status: arrested}}
  - text: Henry Cobb Jr., 30, beat his father, Henry Cobb Sr., 61.
    events: [{suspect: Henry Cobb Jr, victim: Henry Cobb Sr, relationship: family}]
    objects: {Henry Cobb Jr: {age: 30}, Henry Cobb Sr: {age: 61}}
  - text: Maria Santos, 23, stole a purse from another woman who is also called Maria Santos, 68.
    events: [{suspect: Maria Santos, victim: Maria Santos@2}]
    objects: {Maria Santos: {age: 23}, Maria Santos@2: {age: 68}}
  - text: Officer Paul Nguyen arrested Kevin Nguyen, no relation, for robbing Stella Marsh.
    events: [{suspect: Kevin Nguyen, victim: Stella Marsh}]
    objects: {Kevin Nguyen: {status: arrested}}
    absent: [Paul Nguyen]
  - text: Grant Lincoln was mugged by Austin Webb on Lincoln Avenue.
    events: [{suspect: Austin Webb, victim: Grant Lincoln, location: Lincoln Avenue}]

type:
  - text: Colby Trent assaulted Fiona Marsh after an argument about a parking space.
    events: [{type: assault, suspect: Colby Trent, victim: Fiona Marsh}]
  - text: Stepping onto the towpath, a man exposed himself as a jogger went by.
    events: [{type: sex_offense, suspect: man, victim: jogger}]
  - text: Ivor Penn tried to murder Lucy Abara, stabbing Abara four times. Abara is expected to recover.
    events: [{type: assault, suspect: Ivor Penn, victim: Lucy Abara}]
  - text: Two youths dragged a courier out of her Prius and drove off in it.
    events: [{type: robbery, suspect: youths, victim: courier, stolen: Prius}]
  - text: Someone let themselves into an unlocked garage and wheeled away a mower.
    events: [{type: burglary, stolen: mower}]
  - text: Someone reached into an unlocked pickup and lifted a pair of sunglasses.
    events: [{type: theft, stolen: sunglasses}]
  - text: Earl Dunmore emptied a pistol into the night sky. The bullets hit no one.
    events: [{type: shots_fired, suspect: Earl Dunmore}]
  - text: Sheila Knox, drunk at twice the limit, ploughed into the back of a taxi.
    events: [{type: impaired_driving, suspect: Sheila Knox}]
  - text: Arlo Finch paid for groceries with counterfeit twenties.
    events: [{type: fraud, suspect: Arlo Finch}]
  - text: Signalled to pull over, Duane Petty floored it instead and shook off the patrol at 110 mph.
    events: [{type: fleeing, suspect: Duane Petty}]
  - text: Nobody has seen Mabel Ostrow, 84, since she set out for a walk on Tuesday, and she has been reported missing.
    events: [{type: missing_person, victim: Mabel Ostrow, suspect: []}]
  - text: Officers answered an alarm at a florist's and learned that a balloon had tripped the sensor.
    events: [{type: other, suspect: []}]

weapon:
  - text: Nico Ferrante was relieved of a wallet at gunpoint.
    events: [{type: robbery, victim: Nico Ferrante, weapon: firearm, used: []}]
  - text: Wilma Garner slashed Joss Whitaker across the forearm with a box cutter.
    events: [{suspect: Wilma Garner, victim: Joss Whitaker, weapon: blade, used: box cutter}]
  - text: Kurt Ansel swung a baseball bat into the ribs of Diego Paz.
    events: [{suspect: Kurt Ansel, victim: Diego Paz, weapon: other_weapon}]
  - text: The pistol with which Shay Donnelly menaced Ruth Kaplan turned out to be a replica.
    events: [{suspect: Shay Donnelly, victim: Ruth Kaplan, weapon: firearm}]
  - text: Blake Sorensen deliberately drove a pickup into Anton Weiss, breaking Weiss's leg.
    events: [{type: assault, suspect: Blake Sorensen, victim: Anton Weiss, weapon: other_weapon}]
  - text: A robber showed the teller a weapon of some sort; she could not say what it was.
    events: [{type: robbery, victim: teller, weapon: []}]

premises:
  - text: Ellis Crowe punched Rina Patel in the kitchen of Patel's apartment.
    events: [{suspect: Ellis Crowe, victim: Rina Patel, premises: residence}]
  - text: Ellis Crowe punched Rina Patel on the third level of a public parking garage.
    events: [{suspect: Ellis Crowe, victim: Rina Patel, premises: parking}]
  - text: Aboard a crowded bus, Hilda Munro picked the pocket of Sean Adair, and was later spotted in a diner.
    events: [{suspect: Hilda Munro, victim: Sean Adair, premises: public_place}]
  - text: Hilda Munro robbed Sean Adair at 52 Tamarack Court.
    events: [{suspect: Hilda Munro, victim: Sean Adair, location: 52 Tamarack Court, premises: []}]

relationship:
  - text: Trina Holloway was throttled by her former boyfriend, Zack Mullen.
    events: [{suspect: Zack Mullen, victim: Trina Holloway, relationship: partner}]
  - text: Agnes Rook hurled a kettle at her husband, scalding him.
    events: [{suspect: Agnes Rook, victim: husband, relationship: partner}]
  - text: Dylan Marsh stole a coin collection from his grandmother.
    events: [{suspect: Dylan Marsh, victim: grandmother, relationship: family}]
  - text: Otto Lenz was kicked by a roommate over an unpaid gas bill.
    events: [{suspect: roommate, victim: Otto Lenz, relationship: acquaintance}]
  - text: In what was logged as a domestic call, Kim Sato slapped Lee Barnes.
    events: [{suspect: Kim Sato, victim: Lee Barnes, relationship: []}]
  - text: A total stranger punched Noel Garvey while Garvey's wife looked on.
    events: [{suspect: stranger, victim: Noel Garvey, witness: wife, relationship: []}]

owner:
  - text: Jasper Cole pedalled off on Wanda Ellis's bicycle without permission and kept it.
    events: [{type: theft, suspect: Jasper Cole, victim: Wanda Ellis, stolen: bicycle}]
    objects: {bicycle: {owner: Wanda Ellis}}
  - text: The mugger took a watch from Amir Saleh and a necklace from Beth Connor.
    events: [{type: robbery, stolen: [watch, necklace]}]
    objects: {watch: {owner: Amir Saleh}, necklace: {owner: Beth Connor}}
  - text: A gunman made clerk Toni Baylor empty the shop's cash into a sack, and left with it.
    events: [{type: robbery, victim: Toni Baylor, stolen: cash}]
    objects: {cash: {owner: []}}
  - text: Using his own crowbar, Vic Toomey wrecked a motorcycle that belongs to Sara Lindo.
    events: [{suspect: Vic Toomey, victim: Sara Lindo, used: crowbar, damaged: motorcycle}]
    objects: {motorcycle: {owner: Sara Lindo}, crowbar: {owner: []}}
  - text: Eva Roth was at the wheel of a Mazda when a hit-and-run driver crumpled its rear end.
    events: [{type: crash, victim: Eva Roth, damaged: Mazda}]
    objects: {Mazda: {owner: Eva Roth}}

charge:
  - text: Lyle Pruett broke into a farmhouse and now stands charged with second-degree burglary and criminal trespass.
    events: [{type: burglary, suspect: Lyle Pruett}]
    objects: {Lyle Pruett: {status: arrested, charge: [second-degree burglary, criminal trespass]}}
  - text: Nora Keel and Abe Lantz held up a kiosk. Keel was charged with armed robbery, and Lantz with conspiracy.
    events: [{type: robbery, suspect: [Nora Keel, Abe Lantz]}]
    objects: {Nora Keel: {status: arrested, charge: armed robbery}, Abe Lantz: {status: arrested, charge: conspiracy}}
  - text: Rhea Colt and Sid Varga stomped on Jon Ames. Each was booked for aggravated battery.
    events: [{type: assault, suspect: [Rhea Colt, Sid Varga], victim: Jon Ames}]
    objects:
      Rhea Colt: {status: arrested, charge: aggravated battery}
      Sid Varga: {status: arrested, charge: aggravated battery}
      Jon Ames: {charge: []}
  - text: Moira Dunn, who served time for arson a decade ago, passed bad checks last week. Prosecutors have charged Dunn with forgery, three counts.
    events: [{type: fraud, suspect: Moira Dunn}]
    objects: {Moira Dunn: {status: arrested, charge: forgery}}
  - text: Gil Navarro sideswiped a bus and was ticketed for improper lane usage.
    events: [{type: crash, suspect: Gil Navarro}]
    objects: {Gil Navarro: {status: cited, charge: improper lane usage}}

plate:
  - text: Thieves drove away Irene Maddox's maroon Buick, registration HJW 4471.
    events: [{type: theft, victim: Irene Maddox, stolen: Buick}]
    objects: {Buick: {plate: HJW 4471, color: maroon}}
  - text: Having robbed a newsstand, the pair escaped in a white van bearing Ohio tag 5RT-902.
    events: [{type: robbery, used: van}]
    objects: {van: {plate: 5RT-902, color: white}}
  - text: A red Fiat (plate LMX 208) backed into a gray Lexus (plate 9QD 551), denting both.
    events: [{type: crash, damaged: [Fiat, Lexus]}]
    objects: {Fiat: {plate: LMX 208, color: red}, Lexus: {plate: 9QD 551, color: gray}}
  - text: A yellow moped was stolen from outside the library. Quote reference KD 20417 when calling about it.
    events: [{type: theft, stolen: moped}]
    objects: {moped: {plate: [], color: yellow}}

no_incident:
  - text: Chief Rosalind Tate pinned a medal on Officer Ken Ibsen to mark thirty years with the force.
    events: []
  - text: Mill Bridge shuts for resurfacing from Monday to Friday. Drivers should follow the yellow signs.
    events: []
  - text: Burglars love a dark porch. Leave a light on, lock the shed, and keep jewelry away from windows.
    events: []
  - text: Anyone who drives drunk over the holiday can expect to be arrested, so line up a ride before you go out.
    events: []
  - text: Bring unwanted pills to the town hall on Saturday from 9 until noon and we will dispose of them free of charge.
    events: []
  - text: Nadia Brooks stole the show at the school musical, and Tim Alder killed it on the drums.
    events: []
  - text: Simmer the lentils for twenty minutes, slice an onion with a sharp knife, and beat in two eggs.
    events: []
  - text: The sheriff's office is hiring dispatchers. Applicants must be 18 or older and have no felony convictions.
    events: []
  - text: "Community meeting\nHost: Sgt. Lara Pines\nPlace: Eastside Library\nTopic: preventing bicycle theft"
    events: []
  - text: It was a quiet night in the borough, with no crimes reported and nobody locked up.
    events: []
